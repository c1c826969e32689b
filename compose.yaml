# Two web processes on PostgreSQL, behind nginx. docs/scaling.md explains it.
#   POSTGRES_PASSWORD=... docker compose up --build

services:
  database:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: relmark
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Choose a password for the database}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: ["CMD", "pg_isready", "--host", "localhost", "--username", "relmark"]
      interval: 5s

  web:
    build:
      context: .
      target: ${RELMARK_IMAGE:-cpu}
    restart: unless-stopped
    deploy:
      replicas: 2
    environment:
      RELMARK_DATABASE_URL: postgresql://relmark@database/relmark
      PGPASSWORD: ${POSTGRES_PASSWORD}
      RELMARK_PUBLIC_URL: ${RELMARK_PUBLIC_URL:-http://127.0.0.1:7860}
      # Only the proxy can reach these, so its word for a client's address holds.
      FORWARDED_ALLOW_IPS: "*"
    volumes:
      - home:/data
    depends_on:
      database:
        condition: service_healthy

  proxy:
    image: nginx:1.28
    restart: unless-stopped
    ports:
      - ${RELMARK_LISTEN:-127.0.0.1:7860}:80
    configs:
      - source: proxy
        target: /etc/nginx/conf.d/default.conf
    depends_on:
      web:
        condition: service_healthy

configs:
  proxy:
    content: |
      upstream relmark {
          # A page's events must reach the process that it listens to.
          hash $$remote_addr consistent;
          server web:7860;
      }
      server {
          listen 80;
          location / {
              proxy_pass http://relmark;
              proxy_set_header Host $$http_host;
              proxy_set_header X-Forwarded-For $$remote_addr;
              proxy_buffering off;
              proxy_read_timeout 1h;
              client_max_body_size 1g;
          }
      }

volumes:
  database:
  home:
