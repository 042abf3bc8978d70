# An orchestrator on PostgreSQL, and two regions. Put RUNNERS_TOKEN, POSTGRES_PASSWORD (letters and digits) and each
# ST4CK_SECRET_<NAME> in .env.
x-runners: &runners
  build: .
  env_file: .env
  restart: unless-stopped
  stop_grace_period: 2m

services:
  orchestrator:
    <<: *runners
    ports: ["127.0.0.1:3000:3000"]
    environment:
      RUNNERS_TOKEN: ${RUNNERS_TOKEN:?Set RUNNERS_TOKEN in .env}
      RUNNERS_STORE: postgres://runners:${POSTGRES_PASSWORD}@postgres/runners
      RUNNERS_PUBLIC_URL: ${RUNNERS_PUBLIC_URL:-http://localhost:3000}
      PLAYWRIGHT_RUNNERS: '{"eu":"http://eu:3000/api/runner","us":"http://us:3000/api/runner"}'
    depends_on:
      postgres: { condition: service_healthy }

  eu:
    <<: *runners
    command: [--region, eu]

  us:
    <<: *runners
    command: [--region, us]

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: runners
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, runners]
      interval: 2s
      retries: 30

volumes:
  postgres:
