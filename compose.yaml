# A team deployment: see docs/deployment.md. It needs AXONOTE_DATABASE_PASSWORD, in the environment or in .env.
name: axonote

x-service: &service
  restart: unless-stopped
  logging:
    driver: local

x-axonote: &axonote
  <<: *service
  build: .
  init: true
  environment:
    DATABASE_URL: postgres://axonote@postgres:5432/axonote
    # Apart from the URL, so that it may hold any character.
    PGPASSWORD: &password ${AXONOTE_DATABASE_PASSWORD:?choose a password for the database}
    CELERY_BROKER_URL: redis://redis:6379/0
    AXONOTE_STORAGE: /data/files
    AXONOTE_URL: ${AXONOTE_URL:-http://localhost:8000}
    # These are passed on if they are set.
    AXONOTE_PROXIES:
    AXONOTE_WEB_PROCESSES:
    AXONOTE_SECRET_KEY:
    AXONOTE_NCBI_EMAIL:
    AXONOTE_NCBI_KEY:
    AXONOTE_LLM_URL:
    AXONOTE_LLM_MODEL:
    AXONOTE_LLM_KEY:
    AXONOTE_LLM_TIMEOUT:
  volumes:
    - files:/data/files
    - encoders:/data/encoders
  depends_on:
    migrate:
      condition: service_completed_successfully
    redis:
      condition: service_healthy

x-worker: &worker
  <<: *axonote
  healthcheck:
    # The worker touches this file each time that it has reported to the database.
    test: [CMD-SHELL, 'find "$$AXONOTE_HOME/worker-alive" -mmin -1 | grep -q .']
    interval: 15s
    start_period: 1m

services:
  postgres:
    <<: *service
    image: postgres:17
    shm_size: 256mb
    environment:
      POSTGRES_USER: axonote
      POSTGRES_PASSWORD: *password
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      # Over TCP: the server that sets up a new volume listens on a socket alone.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, axonote]
      interval: 5s
      start_period: 1m

  redis:
    <<: *service
    image: redis:7
    # A message only wakes a worker, so none is worth saving.
    command: [redis-server, --save, ""]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

  migrate:
    <<: *axonote
    command: [migrate]
    restart: "no"
    depends_on:
      postgres:
        condition: service_healthy

  web:
    <<: *axonote
    # Every interface of the container. The port is published on the machine's loopback alone.
    command: [web, --host, 0.0.0.0, --port, "8000"]
    ports:
      - 127.0.0.1:8000:8000
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as u; u.build_opener(u.ProxyHandler({})).open('http://127.0.0.1:8000/healthz')"]
      interval: 15s
      start_period: 1m

  short:
    <<: *worker
    command: [worker, --queue, short]

  training:
    <<: *worker
    command: [worker, --queue, training]

  prediction:
    <<: *worker
    command: [worker, --queue, prediction]

  causal:
    <<: *worker
    command: [worker, --queue, causal]
    volumes:
      - files:/data/files
      - encoders:/data/encoders
      # Its corpora, and the checkpoints from which a stopped training goes on.
      - causal:/data/home

volumes:
  database:
  files:
  encoders:
  causal:
