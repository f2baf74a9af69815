package httpapi

import (
	"net/http"

	"github.com/klauspost/compress/gzhttp"
	"github.com/klauspost/compress/gzip"

	"satchel/internal/budget"
)

const (
	// minCompressedBytes is about where a response stops fitting in one packet.
	minCompressedBytes = 1400
	// compressorBytes is the memory of a compressor, which a slow client holds along with the response.
	compressorBytes = 1 << 20
)

// chargeCompressor has a large response sent as it is if the account has no room for a compressor.
func chargeCompressor(w http.ResponseWriter, r *http.Request, account *budget.Account) {
	if r.Header["Accept-Encoding"] != nil && account.Reserve(compressorBytes) != nil {
		w.Header().Set(gzhttp.HeaderNoCompression, "1")
	}
}

// compressing compresses the responses that it pays to, for clients who ask. Streams pass untouched.
func compressing(next http.Handler) http.Handler {
	wrap, err := gzhttp.NewWrapper(gzhttp.MinSize(minCompressedBytes), gzhttp.CompressionLevel(gzip.BestSpeed),
		gzhttp.ExceptContentTypes([]string{eventsType}))
	if err != nil {
		panic(err) // The options are constants.
	}
	compressed := wrap(next)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header["Accept-Encoding"] == nil || r.Header["Upgrade"] != nil || takesOnlyEvents(r) {
			next.ServeHTTP(w, r)
		} else {
			compressed.ServeHTTP(w, r)
		}
	})
}
