# `runners serve` for a project that has Runner Kit's tarball for Linux in its folder, and in its package-lock.json.
FROM node:22-bookworm-slim
RUN apt-get update \
    && apt-get install -y --no-install-recommends chromium-headless-shell fonts-liberation tini \
    && rm -rf /var/lib/apt/lists/* \
    && install -d -o node -g node /app /data
USER node
WORKDIR /app
COPY --chown=node:node package.json package-lock.json runner-kit-*.tgz ./
RUN npm ci --omit=dev
COPY --chown=node:node . .

ENV RUNNERS_STORE=/data/runs.db
VOLUME /data
EXPOSE 3000
HEALTHCHECK CMD ["node", "-e", "fetch('http://127.0.0.1:3000/health').then((it) => process.exit(it.ok ? 0 : 1))"]
# tini reaps what Chrome leaves, and passes SIGTERM on.
ENTRYPOINT ["tini", "--", "node_modules/.bin/runners", "serve", "--host", "0.0.0.0"]
