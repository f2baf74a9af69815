# Satchel and a single-node MongoDB replica set. See docs/install.md.
services:
  satchel:
    build: .
    environment:
      SATCHEL_MONGO_URI: mongodb://satchel:${MONGO_PASSWORD:?see docs/install.md}@mongo/?replicaSet=satchel&authSource=admin
      SATCHEL_DEMO: ${SATCHEL_DEMO:-false}
    ports:
      - 127.0.0.1:8080:8080
    volumes:
      - satchel:/data
    depends_on:
      mongo:
        condition: service_healthy
    restart: unless-stopped
    # Long enough to finish the requests that it has accepted.
    stop_grace_period: 30s

  mongo:
    image: mongo:8.0
    environment:
      MONGO_INITDB_ROOT_USERNAME: satchel
      MONGO_INITDB_ROOT_PASSWORD: ${MONGO_PASSWORD:?see docs/install.md}
      # The image sets 0, with which MongoDB 8 refuses to start, or crashes, on Linux from 6.19.
      GLIBC_TUNABLES: glibc.pthread.rseq=1
    # A replica set with passwords needs a key. No other member shares it, so each start makes one.
    entrypoint:
      - bash
      - -ec
      - |
        head -c 96 /dev/urandom | base64 | install -o mongodb -m 0400 /dev/stdin /etc/mongo-keyfile
        exec docker-entrypoint.sh mongod --replSet satchel --keyFile /etc/mongo-keyfile --bind_ip_all \
          --setParameter transactionLifetimeLimitSeconds=12
    # The first check also creates the replica set. It connects by name, to miss the temporary
    # server that the image runs on loopback while it creates the user.
    healthcheck:
      test:
        - CMD
        - mongosh
        - --quiet
        - mongodb://mongo/admin?directConnection=true
        - --eval
        - |
          db.auth("satchel", process.env.MONGO_INITDB_ROOT_PASSWORD);
          if (!db.hello().setName) rs.initiate({ _id: "satchel", members: [{ _id: 0, host: "mongo:27017" }] });
          quit(db.hello().isWritablePrimary ? 0 : 1);
      interval: 10s
      timeout: 20s
      start_period: 2m
    volumes:
      - mongo:/data/db
    restart: unless-stopped
    stop_grace_period: 1m

volumes:
  satchel:
  mongo:
