//! A relay in front of Redis that can cut a connection in the middle of a reply.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};

pub struct Proxy {
    pub url: String,
    cuts_due: Arc<AtomicUsize>,
}

impl Proxy {
    pub async fn start(redis_port: u16) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let proxy = Self { url: format!("redis://{}", listener.local_addr().unwrap()), cuts_due: Arc::default() };
        let cuts_due = proxy.cuts_due.clone();
        tokio::spawn(async move {
            while let Ok((client, _)) = listener.accept().await {
                tokio::spawn(relay(client, redis_port, cuts_due.clone()));
            }
        });
        proxy
    }

    /// Each of the next replies breaks off, after Redis has carried out its command.
    pub fn cut(&self, replies: usize) {
        self.cuts_due.store(replies, Ordering::SeqCst);
    }
}

async fn relay(mut client: TcpStream, redis_port: u16, cuts_due: Arc<AtomicUsize>) -> std::io::Result<()> {
    let mut redis = TcpStream::connect(("127.0.0.1", redis_port)).await?;
    client.set_nodelay(true).and(redis.set_nodelay(true))?;
    let ((mut commands, mut to_client), (mut replies, mut to_redis)) = (client.split(), redis.split());
    let pass_replies = async {
        let mut buffer = vec![0; 1 << 16];
        loop {
            let length = replies.read(&mut buffer).await?;
            let is_cut = cuts_due.fetch_update(Ordering::SeqCst, Ordering::SeqCst, |due| due.checked_sub(1)).is_ok();
            to_client.write_all(&buffer[..if is_cut { length / 2 } else { length }]).await?;
            if is_cut || length == 0 {
                return Ok(());
            }
        }
    };
    tokio::select! {
        ended = pass_replies => ended,
        ended = tokio::io::copy(&mut commands, &mut to_redis) => ended.map(drop),
    }
}
