# Two replicas on one PostgreSQL. docs/server/deploying.md says how to start and reach them.
name: bcemo

x-replica: &replica
  build: ..
  restart: unless-stopped
  init: true
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  stop_grace_period: 20s
  environment:
    BCEMO_TOKEN: ${BCEMO_TOKEN:?set it to the operator's token}
    BCEMO_DATABASE: postgresql://bcemo@database/bcemo
    # Apart from the URL, so that it may hold any character.
    PGPASSWORD: &password ${POSTGRES_PASSWORD:?set it to a password for the database}
    # Each replica may open three connections for each worker, and seven more; PostgreSQL allows 100.
    BCEMO_WORKERS: ${BCEMO_WORKERS:-4}
  depends_on:
    database:
      condition: service_healthy

services:
  replica-1:
    <<: *replica
    ports: ["127.0.0.1:50051:50051", "127.0.0.1:8080:8080"]

  replica-2:
    <<: *replica
    ports: ["127.0.0.1:50052:50051", "127.0.0.1:8081:8080"]

  database:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: bcemo
      POSTGRES_PASSWORD: *password
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck:
      # Over TCP, since the image's first start answers on its socket before it is ready.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=bcemo]
      interval: 2s
      retries: 30

volumes:
  database:
