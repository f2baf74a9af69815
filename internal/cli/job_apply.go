package cli

import (
	"bytes"
	"context"
	"encoding/json"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"strings"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"satchel/internal/auth"
	"satchel/resolvers"
	"satchel/store"
)

type jobApplyCommand struct {
	Operations string        `arg:"" help:"A JSON list of operations, as for the API's apply, or @FILE."`
	Reason     string        `required:"" help:"Goes into each player's history."`
	Container  string        `default:"bag" help:"The container to change."`
	Audience   audienceFlags `embed:""`
	Start      startFlags    `embed:""`
}

func (*jobApplyCommand) Help() string {
	return jobHelp + `satchel job apply '[{"adjustBalance": {"currency": "gems", "amount": 50}}]' --reason "Outage" --demo
    satchel job apply @wipe.json --reason "Season 4" --key season-4`
}

// startApplyJob is sent through the API's own executor, so that operations get the same defaults and checks.
const startApplyJob = `mutation($input: ApplyJobInput!, $key: String) {
	job: startApplyJob(input: $input, idempotencyKey: $key) { id }
}`

func (a *jobApplyCommand) Run(ctx context.Context, c console) error {
	variables, err := a.variables()
	if err != nil {
		return err
	}
	return a.Start.Follow.follow(ctx, c, func(b *backend) (*store.Job, error) {
		var answer struct{ Job struct{ ID string } }
		if err := callAPI(ctx, c, b, startApplyJob, variables, &answer); err != nil {
			return nil, err
		}
		return b.ExistingJob(ctx, answer.Job.ID)
	})
}

func (a *jobApplyCommand) variables() (variables map[string]any, err error) {
	operations := jsontext.Value(a.Operations)
	if path, isFile := strings.CutPrefix(a.Operations, "@"); isFile {
		if operations, err = readText(path); err != nil {
			return nil, err
		}
	}
	if err := operations.Format(); err != nil {
		return nil, fmt.Errorf(`operations are a JSON list such as [{"grantItem": {"prototypeId": "potion"}}]: %w`, err)
	}
	ids, err := a.Audience.ids()
	if err != nil {
		return nil, err
	}
	input := map[string]any{"operations": operations, "container": a.Container, "reason": a.Reason}
	if ids != nil {
		input["playerIds"] = ids
	}
	encoded, err := json.Marshal(map[string]any{"input": input, "key": a.Start.Key})
	if err != nil {
		return nil, err
	}
	decoder := json.NewDecoder(bytes.NewReader(encoded))
	decoder.UseNumber()
	err = decoder.Decode(&variables)
	return variables, err
}

// callAPI runs an operation in this process, as an admin.
func callAPI(ctx context.Context, c console, b *backend, query string, variables map[string]any, answer any) error {
	ctx = graphql.StartOperationTrace(auth.WithCaller(ctx, auth.Caller{ID: commandActor, Role: auth.Admin}))
	executor := resolvers.NewExecutor(b.Store, b.catalogs, c.log)
	operation, problems := executor.CreateOperationContext(ctx, &graphql.RawParams{Query: query, Variables: variables})
	if problems != nil {
		return explainRefusal(problems[0])
	}
	respond, ctx := executor.DispatchOperation(ctx, operation)
	response := respond(ctx)
	if response.Errors != nil {
		return explainRefusal(response.Errors[0])
	}
	return json.Unmarshal(response.Data, answer)
}

// explainRefusal says which part of the JSON is at fault, where the API does.
func explainRefusal(problem *gqlerror.Error) error {
	if _, place, found := strings.Cut(problem.Path.String(), "operations"); found {
		return fmt.Errorf("operations%s: %s", place, problem.Message)
	}
	if index, found := problem.Extensions["operationIndex"]; found {
		return fmt.Errorf("operations[%v]: %s", index, problem.Message)
	}
	return errors.New(strings.TrimPrefix(problem.Message, "variable $input."))
}
