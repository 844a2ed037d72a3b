//! A RabbitMQ of the test's own, on loopback, with its own folders and ports.

use std::fs::{self, File};
use std::net::TcpListener;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use lapin::options::{BasicGetOptions, BasicPublishOptions, QueueDeclareOptions};
use lapin::types::{AMQPValue, FieldTable};
use lapin::{BasicProperties, Channel, Connection, ConnectionProperties, ExchangeKind};
use tempfile::TempDir;

const START_TIMEOUT: Duration = Duration::from_secs(300);
/// Debian's `rabbitmq-server` on the path is a wrapper that switches to the system's user and folders.
const DEBIAN_SERVER: &str = "/usr/lib/rabbitmq/bin/rabbitmq-server";
const NEEDS: &str = "this test needs RabbitMQ: install the package rabbitmq-server";

pub struct Rabbit {
    pub url: String,
    folder: TempDir,
    /// AMQP, Erlang's port mapper, Erlang's distribution.
    ports: [u16; 3],
    processes: Vec<Child>,
}

impl Rabbit {
    pub async fn start() -> Self {
        // RabbitMQ cannot listen on port 0.
        let ports =
            [(); 3].map(|()| TcpListener::bind("127.0.0.1:0").unwrap()).map(|free| free.local_addr().unwrap().port());
        let url = format!("amqp://guest:guest@127.0.0.1:{}/%2f", ports[0]);
        let mut rabbit = Self { url, folder: tempfile::tempdir().unwrap(), ports, processes: Vec::new() };
        let config = format!("listeners.tcp.1 = 127.0.0.1:{}\ndistribution.listener.interface = 127.0.0.1\n", ports[0]);
        fs::write(rabbit.path("rabbitmq.conf"), config).unwrap();
        fs::write(rabbit.path("plugins"), "[].").unwrap();
        rabbit.resume().await;
        rabbit
    }

    /// Starts the broker again, on the same port and data.
    pub async fn resume(&mut self) {
        // Left to itself, RabbitMQ would start a port mapper that outlives the test.
        let mapper = self.command("epmd").spawn().expect(NEEDS);
        let program = if fs::exists(DEBIAN_SERVER).unwrap() { DEBIAN_SERVER } else { "rabbitmq-server" };
        self.processes = vec![mapper];
        let server = self.command(program).spawn().expect(NEEDS);
        self.processes.push(server);
        let deadline = Instant::now() + START_TIMEOUT;
        while Connection::connect(&self.url, ConnectionProperties::default()).await.is_err() {
            let is_running = self.processes.iter_mut().all(|process| process.try_wait().unwrap().is_none());
            assert!(
                is_running && Instant::now() < deadline,
                "RabbitMQ did not start: {:?}",
                fs::read_to_string(self.path("output"))
            );
            tokio::time::sleep(Duration::from_millis(250)).await;
        }
    }

    /// Ends the broker as a crash would.
    pub fn kill(&mut self) {
        for mut process in self.processes.drain(..) {
            // The start script has children, so its whole group is ended.
            Command::new("sh").args(["-c", &format!("kill -KILL -{}", process.id())]).status().unwrap();
            process.wait().unwrap();
        }
    }

    /// Returns once the broker has taken the messages.
    pub async fn publish(&self, exchange: &str, bodies: &[&str]) {
        let (_connection, channel) = self.channel().await;
        channel.confirm_select(Default::default()).await.unwrap();
        for body in bodies {
            let properties =
                BasicProperties::default().with_content_type("application/json".into()).with_delivery_mode(2);
            let sent = channel.basic_publish(
                exchange.into(),
                "".into(),
                BasicPublishOptions::default(),
                body.as_bytes(),
                properties,
            );
            assert!(sent.await.unwrap().await.unwrap().is_ack());
        }
    }

    /// A quorum queue behind an exchange of the same name. It dead-letters what comes back to it even once.
    pub async fn declare_quorum_queue(&self, name: &str, dead_letters: &str) {
        let ((_connection, channel), mut arguments) = (self.channel().await, FieldTable::default());
        for (key, value) in
            [("x-queue-type", "quorum"), ("x-dead-letter-exchange", ""), ("x-dead-letter-routing-key", dead_letters)]
        {
            arguments.insert(key.into(), AMQPValue::LongString(value.into()));
        }
        arguments.insert("x-delivery-limit".into(), AMQPValue::LongInt(0));
        let none = FieldTable::default;
        channel.exchange_declare(name.into(), ExchangeKind::Fanout, Default::default(), none()).await.unwrap();
        channel.queue_declare(name.into(), QueueDeclareOptions::durable(), arguments).await.unwrap();
        channel.queue_bind(name.into(), name.into(), "".into(), Default::default(), none()).await.unwrap();
    }

    /// Takes the next message off a queue.
    pub async fn take(&self, queue: &str) -> Option<String> {
        let (_connection, channel) = self.channel().await;
        let message = channel.basic_get(queue.into(), BasicGetOptions { no_ack: true }).await.unwrap();
        message.map(|message| String::from_utf8_lossy(&message.data).into())
    }

    async fn channel(&self) -> (Connection, Channel) {
        let connection = Connection::connect(&self.url, ConnectionProperties::default()).await.unwrap();
        let channel = connection.create_channel().await.unwrap();
        (connection, channel)
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn command(&self, program: &str) -> Command {
        let output = File::options().create(true).append(true).open(self.path("output")).unwrap();
        let mut command = Command::new(program);
        command.process_group(0).stdin(Stdio::null()).stdout(output.try_clone().unwrap()).stderr(output);
        command.current_dir(self.folder.path()).env("HOME", self.folder.path()).envs([
            ("RABBITMQ_CONFIG_FILE", self.path("rabbitmq.conf")),
            ("RABBITMQ_CONF_ENV_FILE", self.path("no-env.conf")),
            ("RABBITMQ_ADVANCED_CONFIG_FILE", self.path("no-advanced.config")),
            ("RABBITMQ_ENABLED_PLUGINS_FILE", self.path("plugins")),
            ("RABBITMQ_MNESIA_BASE", self.path("data")),
            ("RABBITMQ_LOG_BASE", self.path("log")),
        ]);
        command.envs([
            ("RABBITMQ_NODENAME", "test@localhost"),
            ("RABBITMQ_DIST_PORT", &self.ports[2].to_string()),
            ("RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS", "+S 1:1 +sbwt none -start_epmd false"),
            ("ERL_EPMD_PORT", &self.ports[1].to_string()),
            ("ERL_EPMD_ADDRESS", "127.0.0.1"),
        ]);
        command
    }
}

impl Drop for Rabbit {
    fn drop(&mut self) {
        self.kill();
    }
}
