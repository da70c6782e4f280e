//! A growing list that a test can wait on, so that it needs no sleep.

use std::fmt::Debug;
use std::time::Duration;

use tokio::sync::watch;

/// Reached only by a test that is failing.
const PATIENCE: Duration = Duration::from_secs(60);

/// Fails the test, where it would otherwise hang.
pub async fn patiently<T>(future: impl Future<Output = T>) -> T {
    tokio::time::timeout(PATIENCE, future).await.expect("it never happened")
}

#[derive(Clone)]
pub struct Record<T>(watch::Sender<Vec<T>>);

impl<T> Default for Record<T> {
    fn default() -> Self {
        Self(watch::Sender::default())
    }
}

impl<T: Clone + Debug> Record<T> {
    pub fn push(&self, item: T) {
        self.0.send_modify(|items| items.push(item));
    }

    pub fn all(&self) -> Vec<T> {
        self.0.borrow().clone()
    }

    pub fn matching(&self, wanted: impl Fn(&T) -> bool) -> Vec<T> {
        self.0.borrow().iter().filter(|item| wanted(item)).cloned().collect()
    }

    /// The first wanted item, now or when it comes.
    pub async fn first(&self, wanted: impl Fn(&T) -> bool) -> T {
        self.nth(0, wanted).await
    }

    pub async fn nth(&self, index: usize, wanted: impl Fn(&T) -> bool) -> T {
        let find = |items: &Vec<T>| items.iter().filter(|item| wanted(item)).nth(index).cloned();
        let mut watcher = self.0.subscribe();
        let has_come = tokio::time::timeout(PATIENCE, watcher.wait_for(|items| find(items).is_some())).await.is_ok();
        assert!(has_come, "it never came; there was only: {:.6000}", format!("{:#?}", self.all()));
        find(&self.0.borrow()).unwrap()
    }
}
