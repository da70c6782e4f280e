//! Holds live in core, so they outlive a gateway and are shared by its replicas.

use futures::future::join_all;

use super::{HELD, STILL_HELD, all_holds, approve, bulk_delete, create, reject, with_budget_spent};
use crate::bundled_core::served::{GATEWAY_TOKEN, Served};
use crate::support::{Lab, Via};

#[tokio::test]
async fn twenty_retries_racing_across_two_gateways_spend_one_approval() {
    for is_remote in [false, true] {
        let (mut lab, upstream) = Lab::on_bundled_core().await;
        let served = is_remote.then(|| Served::core(&lab.scratch, &[]));
        if let Some(core) = &served {
            lab.env.extend([("REEFLEX_CORE_URL", core.url.to_string()), ("REEFLEX_CORE_TOKEN", GATEWAY_TOKEN.into())]);
        }
        let ((_one, first), (_other, second)) = (lab.connect(Via::Http).await, lab.connect(Via::Http).await);
        let held = bulk_delete(&first).await.refused(HELD);
        assert_eq!(bulk_delete(&second).await.refused(STILL_HELD).meta("hold_id"), held.meta("hold_id"));
        lab.env.clear();
        approve(&lab, &held).await;

        let answers = join_all([&first, &second].repeat(10).into_iter().map(bulk_delete)).await;
        let (ran, refused): (Vec<_>, Vec<_>) = answers.into_iter().partition(|answer| answer.has_run());
        assert_eq!((ran.len(), upstream.calls().len()), (1, 1));
        refused.into_iter().for_each(|answer| drop(answer.refused("held for approval")));
        assert!(all_holds(&lab).await.len() <= 3, "each gateway raises at most one new hold");
    }
}

#[tokio::test]
async fn approvals_and_rejections_survive_kill_9() {
    let (lab, upstream) = Lab::on_bundled_core().await;
    // The gateway is killed as soon as it has answered.
    let on_new_gateway = async || {
        let (_gateway, client) = lab.connect(Via::Stdio).await;
        bulk_delete(&client).await
    };
    approve(&lab, &on_new_gateway().await).await;
    on_new_gateway().await.ran();
    reject(&lab, &on_new_gateway().await.refused(HELD)).await;
    on_new_gateway().await.refused("archive first");
    assert_eq!(upstream.calls().len(), 1);
}

#[tokio::test]
async fn a_budget_hold_binds_a_new_process_though_its_budget_is_fresh() {
    for is_approved in [false, true] {
        let (mut lab, upstream) = Lab::on_bundled_core().await;
        let (gateway, client) = with_budget_spent(&mut lab, Via::Stdio).await;
        let held = create(&client).await.refused(HELD);
        drop(gateway);
        if is_approved {
            approve(&lab, &held).await
        } else {
            reject(&lab, &held).await
        }
        let (_gateway, client) = lab.connect(Via::Stdio).await;
        let retry = create(&client).await;
        if is_approved {
            assert_eq!(retry.ran().meta("parent_decision_id"), held.meta("decision_id"));
        } else {
            retry.refused("archive first");
            assert_eq!(upstream.calls().len(), 1);
        }
    }
}

#[tokio::test]
async fn a_budget_hold_has_one_id_on_every_replica_and_runs_on_any() {
    let (mut lab, upstream) = Lab::on_bundled_core().await;
    let (_one, first) = with_budget_spent(&mut lab, Via::Http).await;
    let (_other, second) = lab.connect(Via::Http).await;
    bulk_delete(&second).await.refused(HELD);
    let held = create(&first).await.refused(HELD);
    for client in [&second, &first, &second] {
        assert_eq!(create(client).await.refused(STILL_HELD).meta("hold_id"), held.meta("hold_id"));
    }
    approve(&lab, &held).await;
    create(&second).await.ran();
    create(&first).await.refused("held for approval");
    assert_eq!(upstream.calls().len(), 2);
}
