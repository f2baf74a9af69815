package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"satchel/internal/bench"
)

const (
	startCensus = "startCensusJob"
	startApply  = `startApplyJob(input: {operations: [{adjustBalance: {currency: "gold", amount: 1}}], reason: "Benchmark"})`
	// jobsAhead is enough queued jobs that one is running throughout a measurement.
	jobsAhead = 20
)

type jobsCommand struct{}

func (jobsCommand) Run(ctx context.Context, l *lab) error {
	d, err := l.satchel(ctx, l.standardWorld())
	if err != nil {
		return err
	}
	if err := l.settle(ctx); err != nil {
		return err
	}
	api := jobAPI{d.Server.Connect()}
	defer api.Close()
	census, err := api.timeCensus(ctx)
	if err != nil {
		return err
	}
	printTable([]string{"Players", "Items", "Census"}, [][]string{{
		fmt.Sprint(census.Processed), fmt.Sprint(census.Census.ItemCount), fmt.Sprintf("%.1f s", census.FinishedAt.Sub(census.CreatedAt).Seconds()),
	}})

	churn := over(d.Population, bench.Workloads["churn"])
	trials := []*trial{
		{row: "churn", column: "alone", clients: 64, run: churn},
		{row: "churn", column: "beside an apply job", clients: 64, run: api.beside(startApply, churn)},
		{row: "churn", column: "beside a census", clients: 64, run: api.beside(startCensus, churn)},
	}
	if err := l.measure(ctx, trials); err != nil {
		return err
	}
	var rows [][]string
	for _, t := range trials {
		rows = append(rows, []string{t.column, t.rate(), fmt.Sprintf("%.0f%%", 100*t.perSecond()/trials[0].perSecond()), fmt.Sprintf("%.1f", t.p99())})
	}
	printTable([]string{"Churn, 64 clients", "Rounds a second", "Share", "p99, ms"}, rows)
	return nil
}

type jobAPI struct{ *bench.Client }

type jobState struct {
	ID, Status            string
	CreatedAt, FinishedAt time.Time
	Processed             int
	Census                struct{ ItemCount int }
}

// ask runs one root field that returns a job.
func (a jobAPI) ask(kind, field string) (jobState, error) {
	data, err := bench.Ask[struct{ Job jobState }](a.Client,
		kind+" { job: "+field+" { id status createdAt finishedAt processed census { itemCount } } }", "")
	return data.Job, err
}

// await polls a job for as long as it has one of some statuses.
func (a jobAPI) await(ctx context.Context, job jobState, statuses ...string) (_ jobState, err error) {
	for err == nil && slices.Contains(statuses, job.Status) {
		time.Sleep(50 * time.Millisecond)
		job, err = a.ask("query", fmt.Sprintf("job(id: %q)", job.ID))
		err = cmp.Or(ctx.Err(), err)
	}
	return job, err
}

func (a jobAPI) timeCensus(ctx context.Context) (jobState, error) {
	job, err := a.ask("mutation", startCensus)
	if err == nil {
		job, err = a.await(ctx, job, "WAITING", "RUNNING")
	}
	if err == nil && job.Status != "DONE" {
		err = fmt.Errorf("the census is %s", job.Status)
	}
	return job, err
}

// beside is a measurement taken while jobs of one kind run.
func (a jobAPI) beside(start string, run measurement) measurement {
	return func(ctx context.Context, load bench.Load) (result bench.Result, err error) {
		var queued []jobState
		defer func() {
			for i, job := range slices.Backward(queued) {
				ended, cancelErr := a.ask("mutation", fmt.Sprintf("cancelJob(id: %q)", job.ID))
				if err = errors.Join(err, cancelErr); i == jobsAhead-1 && ended.Status == "DONE" {
					err = errors.Join(err, errors.New("the jobs ended before the measurement: use more --players"))
				}
			}
		}()
		for range jobsAhead {
			job, err := a.ask("mutation", start)
			if err != nil {
				return result, err
			}
			queued = append(queued, job)
		}
		if _, err := a.await(ctx, queued[0], "WAITING"); err != nil {
			return result, err
		}
		return run(ctx, load)
	}
}
