package main

import (
	"bytes"
	"crypto/rand"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"sync/atomic"
	"testing"
)

// behindProxy puts a proxy before the real Satchel. The first grant reaches Satchel, but spoil
// answers in its place. It returns the proxy's address and its count of grants.
func behindProxy(t *testing.T, spoil http.HandlerFunc) (string, *atomic.Int32) {
	t.Helper()
	target, err := url.Parse(os.Getenv("SATCHEL_URL"))
	if err != nil || target.Host == "" {
		t.Fatal("set SATCHEL_URL and SATCHEL_TOKEN for a running satchel --demo")
	}
	satchel, grants := httputil.NewSingleHostReverseProxy(target), new(atomic.Int32)
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		if bytes.Contains(body, []byte("grantReward")) && grants.Add(1) == 1 {
			satchel.ServeHTTP(httptest.NewRecorder(), r)
			spoil(w, r)
			return
		}
		satchel.ServeHTTP(w, r)
	}))
	t.Cleanup(proxy.Close)
	return proxy.URL, grants
}

func answer(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

func refusal(code string) http.HandlerFunc {
	return answer(http.StatusOK, `{"data":{"apply":null},"errors":[{"message":"no","extensions":{"code":"`+code+`"}}]}`)
}

func TestRetries(t *testing.T) {
	type outcome struct {
		grants int32
		status int
		body   string
	}
	paidOnce := outcome{2, http.StatusOK, `{"item":"potion","owned":3,"gold":50,"replayed":true}` + "\n"}
	for name, test := range map[string]struct {
		spoil http.HandlerFunc
		want  outcome
	}{
		"a dropped connection": {func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }, paidOnce},
		"half an answer":       {answer(http.StatusOK, `{"data":{"app`), paidOnce},
		"a gateway's timeout":  {answer(http.StatusGatewayTimeout, "timed out"), paidOnce},
		"UNAVAILABLE":          {refusal("UNAVAILABLE"), paidOnce},
		"a refusal is final":   {refusal("INVENTORY_FULL"), outcome{1, http.StatusConflict, "make room in your bag first\n"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			address, grants := behindProxy(t, test.spoil)
			game, recorded := newGame(newClient(address, os.Getenv("SATCHEL_TOKEN"))), httptest.NewRecorder()
			// A new player each time, since the server may have seen this test before.
			game.ServeHTTP(recorded, httptest.NewRequest(http.MethodPost, "/players/"+rand.Text()+"/quests/rats", nil))
			if got := (outcome{grants.Load(), recorded.Code, recorded.Body.String()}); got != test.want {
				t.Errorf("got %+v, want %+v", got, test.want)
			}
		})
	}
}
