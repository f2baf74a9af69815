// Package playground serves GraphiQL with example tabs.
package playground

import (
	"bytes"
	"embed"
	"fmt"
	"html/template"
	"io/fs"
	"net/http"

	gqlgen "github.com/99designs/gqlgen/graphql/playground"
)

//go:embed page.html static examples
var files embed.FS

// Mount adds /playground and its files to routes. They hold no data, so they need no token.
func Mount(routes *http.ServeMux) {
	cdn := pinnedPackages()
	page, err := render(cdn)
	if err != nil {
		panic(err) // The page is made of embedded files alone.
	}
	policy := contentPolicy(cdn)
	routes.HandleFunc("GET /playground", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		w.Header().Set("Content-Security-Policy", policy)
		w.Header().Set("Referrer-Policy", "no-referrer")
		_, _ = w.Write(page)
	})
	routes.Handle("GET /playground/{$}", http.RedirectHandler("/playground", http.StatusFound))
	routes.Handle("GET /playground/static/{file}", http.StripPrefix("/playground", http.FileServerFS(files)))
}

// pinnedPackages returns the addresses and hashes of the GraphiQL and React that gqlgen's own
// playground loads. gqlgen shows them only to its options. package.json pins the same versions.
func pinnedPackages() (cdn gqlgen.GraphiqlConfig) {
	gqlgen.Handler("", "", func(defaults *gqlgen.GraphiqlConfig) { cdn = *defaults })
	return cdn
}

// contentPolicy names whole addresses, since anyone can publish to the CDN's host.
// GraphiQL's dialogs write inline styles, and its style sheet holds its fonts.
func contentPolicy(cdn gqlgen.GraphiqlConfig) string {
	return fmt.Sprintf("default-src 'none'; script-src 'self' %s %s %s; style-src 'self' 'unsafe-inline' %s; "+
		"font-src data:; img-src data:; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
		cdn.ReactUrl, cdn.ReactDOMUrl, cdn.JsUrl, cdn.CssUrl)
}

func render(cdn gqlgen.GraphiqlConfig) ([]byte, error) {
	layout, err := template.ParseFS(files, "page.html")
	if err != nil {
		return nil, err
	}
	queries, err := examples()
	if err != nil {
		return nil, err
	}
	var page bytes.Buffer
	err = layout.Execute(&page, map[string]any{"CDN": cdn, "Examples": queries})
	return page.Bytes(), err
}

// examples returns one query for each tab, in the order of the files' names.
func examples() ([]string, error) {
	names, err := fs.Glob(files, "examples/*.graphql")
	if err != nil {
		return nil, err
	}
	queries := make([]string, len(names))
	for i, name := range names {
		query, err := files.ReadFile(name)
		if err != nil {
			return nil, err
		}
		queries[i] = string(query)
	}
	return queries, nil
}
