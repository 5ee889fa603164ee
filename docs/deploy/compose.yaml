# One Sutler server, with SQLite in a volume and the platform repo on a git server. See docs/deploying.md.
name: sutler

services:
  sutler:
    image: registry.example.com/sutler:TAG # No image is published, so build your own.
    restart: unless-stopped
    ports:
      - 127.0.0.1:8080:8080 # For a reverse proxy on this host that handles HTTPS.
    environment:
      SUTLER_BASE_URL: https://sutler.example.com
      SUTLER_TRUSTED_PROXIES: 172.30.80.1 # The host's address in the network that is defined below.
      SUTLER_CONFIG: /etc/sutler/server.hcl
      SUTLER_FORGE: github
      SUTLER_FORGE_REPO: example/platform
      SUTLER_FORGE_TOKEN: ${SUTLER_FORGE_TOKEN:?set it in .env beside this file}
      SUTLER_OIDC_ISSUER: https://id.example.com
      SUTLER_OIDC_CLIENT_ID: sutler
      SUTLER_OIDC_CLIENT_SECRET: ${SUTLER_OIDC_CLIENT_SECRET:?set it in .env beside this file}
      SUTLER_METRICS_TOKEN: ${SUTLER_METRICS_TOKEN:?set it in .env beside this file}
      SUTLER_DRAIN: 5m
      SUTLER_STOP_APPLIES: "true"
    # Keep this above SUTLER_DRAIN plus two minutes, so that stopped applies can save their state.
    stop_grace_period: 7m30s
    volumes:
      - data:/var/lib/sutler
      - ./config:/etc/sutler:ro
    read_only: true
    tmpfs:
      - /tmp:exec,mode=1777 # `sutler doctor` runs providers from here.
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    healthcheck:
      test: [CMD, wget, -q, -Y, "off", -O, /dev/null, "http://127.0.0.1:8080/readyz"]
      interval: 15s
      timeout: 5s
      start_period: 1m

volumes:
  data:

networks:
  default:
    ipam:
      config:
        - subnet: 172.30.80.0/24
          gateway: 172.30.80.1
