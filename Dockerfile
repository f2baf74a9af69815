FROM golang:1.27 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG VERSION=development
RUN CGO_ENABLED=0 go build -trimpath -ldflags "-s -w -X satchel/internal/cli.version=$VERSION" -o /out/satchel .

# The image has no mongod: set SATCHEL_MONGO_URI.
FROM debian:trixie-slim
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /out/satchel /usr/local/bin/
RUN install -d -o 65532 -g 65532 -m 0700 /data
USER 65532:65532
WORKDIR /data
ENV SATCHEL_DATA_DIR=/data SATCHEL_LISTEN=:8080
VOLUME /data
EXPOSE 8080
ENTRYPOINT ["satchel"]
