package httpapi

import (
	"net/http"

	"github.com/klauspost/compress/gzhttp"
	"github.com/klauspost/compress/gzip"
)

// minCompressedBytes is about where a response stops fitting in one packet.
const minCompressedBytes = 1400

// compressing compresses the responses that it pays to, for clients who ask. Streams pass untouched.
func compressing(next http.Handler) http.Handler {
	wrap, err := gzhttp.NewWrapper(gzhttp.MinSize(minCompressedBytes), gzhttp.CompressionLevel(gzip.BestSpeed))
	if err != nil {
		panic(err) // The options are constants.
	}
	compressed := wrap(next)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header["Accept-Encoding"] == nil || r.Header["Upgrade"] != nil || wantsEvents(r) {
			next.ServeHTTP(w, r)
		} else {
			compressed.ServeHTTP(w, r)
		}
	})
}
