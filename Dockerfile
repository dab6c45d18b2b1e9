FROM node:22-slim AS build
WORKDIR /source
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY . .
RUN npm pack --pack-destination /tmp

FROM node:22-slim
RUN --mount=from=build,source=/tmp,target=/packed \
    npm install --global --no-audit --no-fund /packed/sluice-console-*.tgz \
    && npm cache clean --force \
    && install -d -o node -g node /data
# The image's `node` user. Kubernetes can only tell from a number that it is not root.
USER 1000:1000
ENV SLUICE_HOST=0.0.0.0 SLUICE_DATA_DIR=/data SLUICE_LOG_FORMAT=json
VOLUME /data
EXPOSE 4171
ENTRYPOINT ["sluice"]
