package main

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/Khan/genqlient/graphql"
	"github.com/cenkalti/backoff/v7"
	"github.com/vektah/gqlparser/v2/gqlerror"
)

const (
	attemptTimeout = 30 * time.Second
	maxAttempts    = 5
)

// newClient returns a client that sends a request again while its outcome is open.
// Every change that goes through it must therefore have an idempotency key.
func newClient(url, token string) graphql.Client {
	return retrying{graphql.NewClient(url+"/graphql", &http.Client{Transport: bearer(token), Timeout: attemptTimeout})}
}

// bearer is a transport that signs every request in with a token.
type bearer string

func (token bearer) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.Header.Set("Authorization", "Bearer "+string(token))
	return http.DefaultTransport.RoundTrip(request)
}

type retrying struct{ once graphql.Client }

func (r retrying) MakeRequest(ctx context.Context, request *graphql.Request, response *graphql.Response) error {
	_, err := backoff.Retry(ctx, func() (struct{}, error) {
		response.Errors = nil // Decoding a good answer would leave the last attempt's in place.
		err := r.once.MakeRequest(ctx, request, response)
		if err != nil && !worthRetrying(err) {
			err = backoff.Permanent(err)
		}
		return struct{}{}, err
	}, backoff.WithMaxTries(maxAttempts))
	return err
}

// worthRetrying tells a passing failure from a refusal, which would only be repeated.
func worthRetrying(err error) bool {
	if failure, is := errors.AsType[*graphql.HTTPError](err); is {
		return failure.StatusCode >= http.StatusInternalServerError || failure.StatusCode == http.StatusTooManyRequests
	}
	_, answered := errors.AsType[gqlerror.List](err)
	return !answered || codeOf(err) == "UNAVAILABLE"
}

// codeOf returns the code of the first error in Satchel's answer, or nothing if there is none.
func codeOf(err error) string {
	problem, is := errors.AsType[*gqlerror.Error](err)
	if !is {
		return ""
	}
	code, _ := problem.Extensions["code"].(string)
	return code
}
