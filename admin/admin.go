// Package admin serves the dashboard: ES modules that talk only to the public GraphQL API.
package admin

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"net/http"
	"path"
	"time"
)

//go:embed page.html static
var files embed.FS

// contentPolicy allows no inline script or style, no other origin, and no parsing of text as HTML.
const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

// mediaTypes is used in place of the system's table, which on Windows can call a script plain text.
var mediaTypes = map[string]string{
	".html": "text/html; charset=utf-8",
	".css":  "text/css; charset=utf-8",
	".js":   "text/javascript; charset=utf-8",
	".svg":  "image/svg+xml",
}

// Mount adds / and a route for each file under /static. They hold no data, so they need no token.
func Mount(routes *http.ServeMux) {
	err := fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := files.ReadFile(name)
		if err != nil {
			return err
		}
		pattern := "GET /" + name
		if name == "page.html" {
			pattern = "GET /{$}"
		}
		routes.Handle(pattern, serve(content, mediaTypes[path.Ext(name)]))
		return nil
	})
	if err != nil {
		panic(err) // The files are embedded.
	}
}

// serve has browsers check their copy each time, so that an upgrade never mixes old modules with new.
func serve(content []byte, mediaType string) http.HandlerFunc {
	tag := fmt.Sprintf(`"%x"`, sha256.Sum256(content))
	return func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Type", mediaType)
		header.Set("Content-Security-Policy", contentPolicy)
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Referrer-Policy", "no-referrer")
		header.Set("Cache-Control", "no-cache")
		header.Set("ETag", tag)
		http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(content))
	}
}
