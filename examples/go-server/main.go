// Gameserver is a small game server that pays quest rewards through Satchel, each exactly once.
package main

import (
	"cmp"
	"flag"
	"fmt"
	"log"
	"net"
	"net/http"
	"os"
	"time"
)

//go:generate go tool genqlient

func main() {
	listen := flag.String("listen", "127.0.0.1:8090", "where to listen")
	flag.Parse()
	token := os.Getenv("SATCHEL_TOKEN")
	if token == "" {
		log.Fatal("set SATCHEL_TOKEN to the output of: satchel token --role server")
	}
	satchel := newClient(cmp.Or(os.Getenv("SATCHEL_URL"), "http://127.0.0.1:8080"), token)

	listener, err := net.Listen("tcp", *listen)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("The game is at http://%s\n", listener.Addr())
	server := &http.Server{Handler: newGame(satchel), ReadHeaderTimeout: 10 * time.Second}
	log.Fatal(server.Serve(listener))
}
