services:
  terminbot:
    build: .
    env_file: .env
    environment:
      PORT: ${PORT:-8080}
    ports:
      # Only this machine reaches the port. Set BIND_ADDRESS=0.0.0.0 in .env to open it to your network.
      - ${BIND_ADDRESS:-127.0.0.1}:${PORT:-8080}:${PORT:-8080}
    healthcheck:
      test: [CMD, python, -c, "import urllib.request; urllib.request.urlopen('http://127.0.0.1:${PORT:-8080}/healthz')"]
      interval: 30s
      start_period: 1m
    depends_on:
      postgres:
        condition: service_healthy
        required: false
    restart: unless-stopped
    stop_grace_period: 15s
    volumes:
      - data:/data

  # It starts only with COMPOSE_PROFILES=postgres. docs/running/hosting.md has the settings.
  postgres:
    profiles: [postgres]
    image: postgres:15
    environment:
      POSTGRES_USER: terminbot
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-}
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=terminbot]
      interval: 5s
    restart: unless-stopped
    volumes:
      - postgres:/var/lib/postgresql/data

volumes:
  data:
  postgres:
