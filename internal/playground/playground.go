// Package playground serves GraphiQL with example tabs.
package playground

import (
	"bytes"
	"embed"
	"fmt"
	"html/template"
	"io/fs"
	"net/http"
)

//go:embed page.html static examples
var files embed.FS

// pinnedFile is a file of an npm package, which the browser refuses unless it has this hash.
type pinnedFile struct {
	URL, Integrity string
}

// cdn lists the libraries that the page loads. package.json pins the same versions, and the browser
// tests check these hashes against the installed files.
//
// GraphiQL 4 and React 18 are the last versions whose packages hold a build for browsers. Later ones
// need a bundler, or a CDN that rewrites them, whose output cannot be checked against the package.
var cdn = struct{ React, ReactDOM, GraphiQL, Styles pinnedFile }{
	React: pinnedFile{
		URL:       "https://cdn.jsdelivr.net/npm/react@18.3.1/umd/react.production.min.js",
		Integrity: "sha256-2Unxw2h67a3O2shSYYZfKbF80nOZfn9rK/xTsvnUxN0=",
	},
	ReactDOM: pinnedFile{
		URL:       "https://cdn.jsdelivr.net/npm/react-dom@18.3.1/umd/react-dom.production.min.js",
		Integrity: "sha256-NfT5dPSyvNRNpzljNH+JUuNB+DkJ5EmCJ9Tia5j2bw0=",
	},
	GraphiQL: pinnedFile{
		URL:       "https://cdn.jsdelivr.net/npm/graphiql@4.1.2/graphiql.min.js",
		Integrity: "sha256-hnImuor1znlJkD/FOTL3jayfS/xsyNoP04abi8bFJWs=",
	},
	Styles: pinnedFile{
		URL:       "https://cdn.jsdelivr.net/npm/graphiql@4.1.2/graphiql.min.css",
		Integrity: "sha256-MEh+B2NdMSpj9kexQNN3QKc8UzMrCXW/Sx/phcpuyIU=",
	},
}

// Mount adds /playground and its files to routes. They hold no data, so they need no token.
func Mount(routes *http.ServeMux) {
	page, err := render()
	if err != nil {
		panic(err) // The page is made of embedded files alone.
	}
	policy := contentPolicy()
	routes.HandleFunc("GET /playground", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		w.Header().Set("Content-Security-Policy", policy)
		w.Header().Set("Referrer-Policy", "no-referrer")
		_, _ = w.Write(page)
	})
	routes.Handle("GET /playground/{$}", http.RedirectHandler("/playground", http.StatusFound))
	routes.Handle("GET /playground/static/{file}", http.StripPrefix("/playground", http.FileServerFS(files)))
}

// contentPolicy names whole addresses, since anyone can publish to the CDN's host.
// GraphiQL's dialogs write inline styles, and its style sheet holds its fonts.
func contentPolicy() string {
	return fmt.Sprintf("default-src 'none'; script-src 'self' %s %s %s; style-src 'self' 'unsafe-inline' %s; "+
		"font-src data:; img-src data:; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
		cdn.React.URL, cdn.ReactDOM.URL, cdn.GraphiQL.URL, cdn.Styles.URL)
}

func render() ([]byte, error) {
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
