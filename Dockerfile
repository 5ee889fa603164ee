# docker build --build-arg VERSION="$(git describe --tags --always)" --tag registry.example.com/sutler:TAG .

FROM docker.io/library/golang:1.26.8-trixie AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
# This stage has no engine, so find-engine fetches the pinned OpenTofu and checks its signature.
RUN engine=$(CGO_ENABLED=0 go run -trimpath ./cmd/find-engine /engine) && install -D -m 755 "$engine" /out/usr/local/bin/tofu
ARG VERSION=unversioned
RUN .ci/stage /out/usr/share/doc/sutler "$VERSION" && mv /out/usr/share/doc/sutler/sutler /out/usr/local/bin

FROM docker.io/library/debian:trixie-slim AS system
COPY .ci/image-root /
RUN /image-root /out

FROM scratch
COPY --from=system /out /
COPY --from=build /out /
# Nothing outlives a container's first process, so a stopping server has to end its applies itself.
ENV PATH=/usr/local/bin:/usr/bin \
    SUTLER_DATA=/var/lib/sutler \
    SUTLER_LISTEN=:8080 \
    SUTLER_STOP_APPLIES=true
USER 10001:10001
WORKDIR /var/lib/sutler
VOLUME /var/lib/sutler
EXPOSE 8080
# tini reaps what providers and provisioners leave behind.
ENTRYPOINT ["/usr/bin/tini", "--", "sutler"]
CMD ["serve"]
