# The full image has the compiler that better-sqlite3 needs where no prebuilt binary fits.
FROM node:24-bookworm AS build
WORKDIR /app
COPY package.json package-lock.json ./
# Without its scripts, since `prepare` needs the sources and this layer should outlive changes to them.
RUN npm ci --ignore-scripts && npm rebuild better-sqlite3
COPY . .
RUN npm run build && npm prune --omit=dev --ignore-scripts && mkdir data

FROM node:24-bookworm-slim
# For the sandbox, and for missions on a repository.
RUN apt-get update && apt-get install -y --no-install-recommends bubblewrap ca-certificates git openssh-client socat \
  && rm -rf /var/lib/apt/lists/*
WORKDIR /app
COPY --from=build /app/package.json ./
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/dist dist
COPY --from=build /app/examples examples
COPY --from=build --chown=1000:1000 /app/data /data
ENV NODE_ENV=production MUSTER_HOST=0.0.0.0 MUSTER_DATA=/data
# By number, so that Kubernetes can tell that it is not root.
USER 1000:1000
EXPOSE 7700 7701
# These keep the garbage collector from taking a small pod's cores from its requests: see docs/deployment.md.
ENTRYPOINT ["node", "--v8-pool-size=1", "--no-incremental-marking-task", "dist/apps/cli/src/main.js"]
CMD ["serve"]
