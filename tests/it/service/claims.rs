//! Scopes, names, groups and several issuers, in the shapes that real issuers give them.

use serde_json::json;

use super::issuer::{AUDIENCE, ISSUER, Issuer, lab_with_issuer, token};
use super::web::{answer, bearing, get, post_call, reload, status};
use crate::approvals::{HELD, bulk_delete};
use crate::support::{Gateway, Via};

/// The status of a call with this token, and its challenge.
async fn knock(gateway: &Gateway, token: String) -> (u16, String) {
    let response = post_call(gateway).await.bearer_auth(token).send().await.unwrap();
    let challenge = response.headers().get("www-authenticate").map(|value| value.to_str().unwrap().to_owned());
    (response.status().as_u16(), challenge.unwrap_or_default())
}

#[tokio::test]
async fn a_token_needs_every_scope() {
    let (mut lab, upstream, _issuer) = lab_with_issuer().await;
    lab.config["service"]["jwt"]["scopes"] = "mcp crm:read".into();
    let gateway = lab.start(Via::Http);
    for claims in [
        json!({}),
        json!({"scope": ""}),
        json!({"scope": "mcp"}),
        json!({"scope": "mcp.all crm:read"}),
        json!({"scp": ["MCP", "crm:read"]}),
        json!({"scp": {"mcp": true, "crm:read": true}}),
        json!({"roles": ["mcp", "crm:read"]}),
    ] {
        let (code, challenge) = knock(&gateway, token(1, claims.clone())).await;
        assert_eq!(code, 403, "{claims}");
        for part in [r#"error="insufficient_scope""#, r#" scope="mcp crm:read""#, "resource_metadata="] {
            assert!(challenge.starts_with("Bearer ") && challenge.contains(part), "{challenge}");
        }
    }
    assert!(upstream.calls().is_empty() && lab.core.envelopes.all().is_empty());
    for claim in ["scope", "scp"] {
        for scopes in [json!("openid crm:read  mcp"), json!(["mcp", "crm:read"])] {
            assert_eq!(knock(&gateway, token(1, json!({claim: scopes}))).await.0, 200);
        }
    }
    assert_eq!(upstream.calls().len(), 4);
}

#[tokio::test]
async fn the_tokens_of_four_issuers_give_a_name_and_groups() {
    let (mut lab, _upstream, issuer) = lab_with_issuer().await;
    let gateway = lab.start(Via::Http);
    gateway.url("").await;
    let entra = json!({"scopes": ["api://0a1b/mcp"], "name_claim": "preferred_username", "groups_claim": "groups"});
    for (settings, claims) in [
        (entra, json!({"scp": "mcp", "preferred_username": "ada", "groups": ["b", "a"]})),
        // An Entra app has no scope and no user name.
        (json!({"name_claim": "oid", "groups_claim": "roles"}), json!({"oid": "ada", "roles": ["a", "b"]})),
        // Okta
        (
            json!({"scopes": "mcp", "name_claim": "sub", "groups_claim": "groups"}),
            json!({"scp": ["mcp"], "sub": "ada", "uid": "00u1", "groups": ["a", "b", "a"]}),
        ),
        // Auth0
        (
            json!({"scopes": "mcp", "name_claim": "https://x.example/email", "groups_claim": "https://x.example/app.roles"}),
            json!({"scope": "openid mcp", "https://x.example/email": "ada", "https://x.example/app": {"roles": ["a", "b"]}}),
        ),
        // Keycloak
        (
            json!({"name_claim": "preferred_username", "groups_claim": "realm_access.roles"}),
            json!({"preferred_username": "ada", "realm_access": {"roles": ["a", "b"]}}),
        ),
        (
            json!({"name_claim": "preferred_username", "groups_claim": "resource_access.gateway.example.roles"}),
            json!({"preferred_username": "ada", "resource_access": {"gateway.example": {"roles": ["a", "b"]}}}),
        ),
    ] {
        lab.config["service"]["jwt"] = issuer.entry(ISSUER);
        lab.config["service"]["jwt"].as_object_mut().unwrap().extend(settings.as_object().unwrap().clone());
        assert_eq!(reload(&lab, &gateway).await.0, 200);
        assert_eq!(knock(&gateway, token(1, claims.clone())).await.0, 200, "{claims}");
        let sent = lab.last_envelope();
        assert_eq!((&sent["agent"]["on_behalf_of"], &sent["context"]["groups"]), (&json!("ada"), &json!(["a", "b"])));
    }
}

#[tokio::test]
async fn a_token_whose_name_or_groups_cannot_be_read_is_refused() {
    let (mut lab, upstream, _issuer) = lab_with_issuer().await;
    lab.config["service"]["jwt"]["name_claim"] = "email".into();
    lab.config["service"]["jwt"]["groups_claim"] = "groups".into();
    let gateway = lab.start(Via::Http);
    let many = Vec::from_iter((0..4000).map(|number| format!("group-{number}")));
    for (claims, cause) in [
        (json!({}), "lacks the claim"),
        (json!({"email": " \u{200b}"}), "not one line of text"),
        (json!({"email": "ada\nbob"}), "not one line of text"),
        (json!({"email": ["ada"]}), "not one line of text"),
        (json!({"email": "ada", "_claim_names": {"groups": "src1"}}), "too many"),
        (json!({"email": "ada", "hasgroups": true}), "too many"),
        (json!({"email": "ada", "groups": {"a": 1}}), "not a list of names"),
        (json!({"email": "ada", "groups": many}), "32 KiB"),
    ] {
        let (code, challenge) = knock(&gateway, token(1, claims)).await;
        assert!(code == 401 && challenge.contains(cause), "{code} {challenge}");
    }
    assert!(upstream.calls().is_empty());
    for (groups, sent) in [(json!(null), json!(null)), (json!("On call"), json!(["On call"]))] {
        assert_eq!(knock(&gateway, token(1, json!({"email": "ada", "groups": groups}))).await.0, 200);
        assert_eq!(lab.last_envelope()["context"]["groups"], sent);
    }
}

#[tokio::test]
async fn nobody_approves_their_own_call_under_their_name() {
    let (mut lab, upstream, _issuer) = lab_with_issuer().await;
    lab.config["core"] = "local".into();
    lab.config["service"]["jwt"]["name_claim"] = "preferred_username".into();
    let mut gateway = lab.start(Via::Http);
    let ada = gateway.client(bearing(&token(1, json!({"sub": "00u1a2b3c4", "preferred_username": "Ada"})))).await;
    let held = bulk_delete(&ada).await.refused(HELD);
    lab.run(&["holds", "approve", held.meta("hold_id"), "--as", "ada"]).await.exits(1);
    bulk_delete(&ada).await.refused("still held");
    assert!(upstream.calls().is_empty());
    lab.run(&["holds", "approve", held.meta("hold_id"), "--as", "bob"]).await.exits(0);
    bulk_delete(&ada).await.ran();
}

#[tokio::test]
async fn each_issuer_speaks_only_for_its_own_subjects() {
    const PARTNER: &str = "https://partner.example";
    let ((mut lab, upstream, first), second) = (lab_with_issuer().await, Issuer::start(2).await);
    let (mut partner, mut apps) = (second.entry(PARTNER), first.entry(ISSUER));
    (partner["scopes"], apps["audience"], apps["scopes"]) = (json!(["guest"]), json!("apps"), json!(["robot"]));
    lab.config["service"] = json!({"jwt": [first.entry(ISSUER), partner, apps]});
    let mut gateway = lab.start(Via::Http);
    let guest = json!({"iss": PARTNER, "scope": "guest"});
    for (bad, expected) in [
        (token(1, guest.clone()), 401),
        (token(2, json!({})), 401),
        (token(2, json!({"iss": [PARTNER, ISSUER]})), 401),
        (token(2, json!({"iss": "https://third.example"})), 401),
        ("not.a.jwt".into(), 401),
        (token(2, json!({"iss": PARTNER})), 403),
        (token(1, json!({"aud": "apps"})), 403),
    ] {
        assert_eq!(knock(&gateway, bad).await.0, expected);
    }
    assert!(upstream.calls().is_empty());

    let carol = gateway.client(bearing(&token(1, json!({})))).await;
    let borrowed = post_call(&gateway).await.header("mcp-session-id", carol.session_id().unwrap());
    assert_eq!(status(borrowed.bearer_auth(token(2, guest.clone()))).await, 404);
    for (good, id) in [
        (token(1, json!({})), "jwt:carol"),
        (token(1, json!({"aud": "apps", "scope": "robot"})), "jwt:carol"),
        (token(2, guest), "jwt@https://partner.example#carol"),
        (token(1, json!({"sub": "https://partner.example#carol"})), "jwt:https://partner.example#carol"),
    ] {
        gateway.client(bearing(&good)).await.call("up__get_item", json!({})).await.ran();
        assert_eq!(lab.last_envelope()["agent"], json!({"id": id, "on_behalf_of": null, "session_id": id}));
    }
    let (_, metadata) = answer(get(&gateway, "/.well-known/oauth-protected-resource").await).await;
    assert_eq!(metadata["authorization_servers"], json!([ISSUER, PARTNER]));
}

#[tokio::test]
async fn an_issuer_that_is_down_keeps_out_only_its_own_callers() {
    let (mut lab, _upstream, issuer) = lab_with_issuer().await;
    let mut down = issuer.entry("https://down.example");
    down["jwks_url"] = format!("{}/gone", issuer.server.url).into();
    lab.config["service"]["jwt"] = json!([down, issuer.entry(ISSUER)]);
    let gateway = lab.start(Via::Http);
    assert_eq!(knock(&gateway, token(1, json!({"iss": "https://down.example"}))).await.0, 503);
    assert_eq!(knock(&gateway, token(1, json!({}))).await.0, 200);
}

#[tokio::test]
async fn the_metadata_names_the_resource_and_its_scopes_when_the_audience_is_a_client_id() {
    let (mut lab, _upstream, _issuer) = lab_with_issuer().await;
    lab.config["service"]["resource"] = AUDIENCE.into();
    lab.config["service"]["jwt"]["audience"] = "0a1b".into();
    lab.config["service"]["jwt"]["scopes"] = json!(["api://0a1b/mcp"]);
    let gateway = lab.start(Via::Http);
    let refused = post_call(&gateway).await.header("host", "gateway.example").send().await.unwrap();
    assert_eq!(
        refused.headers()["www-authenticate"],
        r#"Bearer realm="reeflex-mcp", resource_metadata="https://gateway.example/.well-known/oauth-protected-resource/mcp", scope="api://0a1b/mcp""#
    );
    let (_, metadata) = answer(get(&gateway, "/.well-known/oauth-protected-resource/mcp").await).await;
    assert_eq!((&metadata["resource"], &metadata["scopes_supported"]), (&json!(AUDIENCE), &json!(["api://0a1b/mcp"])));
    assert_eq!(knock(&gateway, token(1, json!({"scp": "mcp"}))).await.0, 401);
    assert_eq!(knock(&gateway, token(1, json!({"aud": "0a1b", "scope": "mcp"}))).await.0, 403);
    assert_eq!(knock(&gateway, token(1, json!({"aud": "0a1b", "scp": "mcp"}))).await.0, 200);
}
