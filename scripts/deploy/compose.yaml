# Not run: no container engine was at hand. It serves the demo's product file on Redis:
#   FADEN_ADMIN_TOKEN=$(openssl rand -hex 32) docker compose -f scripts/deploy/compose.yaml up
name: faden

services:
  faden:
    build:
      context: ../..
      dockerfile: scripts/deploy/Dockerfile
    environment:
      FADEN_HTTP__ADMIN_TOKEN: ${FADEN_ADMIN_TOKEN:?set FADEN_ADMIN_TOKEN}
      FADEN_STORE__URL: redis://redis:6379
      FADEN_SHOP__CATALOG: /products.csv
      FADEN_LOG__FORMAT: json
    volumes:
      - ${FADEN_CATALOG:-../../src/demo/alpine-shop.csv}:/products.csv:ro
    ports:
      - 127.0.0.1:8484:8484
    depends_on: [redis]
    restart: unless-stopped
    stop_grace_period: 45s
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

  redis:
    image: redis:7
    command: [redis-server, --appendonly, "yes", --maxmemory-policy, noeviction]
    volumes:
      - redis:/data
    restart: unless-stopped

volumes:
  redis:
