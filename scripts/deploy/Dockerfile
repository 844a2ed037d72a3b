# Not run: no container engine was at hand. From the checkout's root: docker build -f scripts/deploy/Dockerfile .
FROM rust:1.95-bookworm AS build
WORKDIR /faden
COPY . .
RUN cargo build --locked --release

FROM debian:bookworm-slim
RUN apt-get update \
 && apt-get install -y --no-install-recommends ca-certificates curl \
 && rm -rf /var/lib/apt/lists/* \
 && useradd --system --create-home --home-dir /var/lib/faden faden
COPY --from=build /faden/target/release/faden /usr/bin/faden
USER faden
WORKDIR /var/lib/faden
ENV FADEN_HTTP__LISTEN=0.0.0.0:8484
EXPOSE 8484
HEALTHCHECK CMD ["curl", "--fail", "--silent", "http://127.0.0.1:8484/healthz"]
ENTRYPOINT ["faden"]
CMD ["serve"]
