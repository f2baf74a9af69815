package budget_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"testing"
	"testing/synctest"
	"time"

	"satchel/internal/budget"
	"satchel/internal/fault"
)

const mebibyte = 1 << 20

func player(id any) budget.Caller { return budget.Caller{ID: fmt.Sprint(id), Player: true} }

func expect(t *testing.T, err error, want fault.Code) {
	t.Helper()
	if got := fault.CodeOf(err); got != want {
		t.Fatalf("got %q (%v), want %q", got, err, want)
	}
}

// fill takes memory until the account is refused.
func fill(account *budget.Account) {
	for account.Refusal() == nil {
		_ = account.Reserve(16 << 10)
	}
}

func TestARefusalSaysWhoseFaultItIs(t *testing.T) {
	b := budget.New(0, 0)
	first, second, stranger := b.Open(player("ann")), b.Open(player("ann")), b.Open(player("bob"))
	expect(t, first.Reserve(64*mebibyte+1), fault.LimitExceeded)
	expect(t, first.Reserve(60*mebibyte), "")
	expect(t, second.Reserve(10*mebibyte), fault.RateLimited)
	expect(t, stranger.Reserve(40*mebibyte), fault.Unavailable)
	first.Close()
	expect(t, second.Reserve(10*mebibyte), "")
	expect(t, stranger.Reserve(40*mebibyte), "")
	expect(t, stranger.Refusal(), fault.Unavailable)
}

func TestGreedyPlayersLeaveRoomForModestOnesAndForStaff(t *testing.T) {
	b := budget.New(0, 0)
	for id := range 100 {
		fill(b.Open(player(id)))
	}
	expect(t, b.Open(player("modest")).Reserve(200<<10), "")
	staff := b.Open(budget.Caller{ID: "game"})
	expect(t, staff.Reserve(64*mebibyte), "")
	fill(staff)
	expect(t, b.Open(player("later")).Reserve(200<<10), "")
}

func TestWhatIsHeldNeverPassesTheBudgetAndAllComesBack(t *testing.T) {
	b, dice := budget.New(0, 0), rand.New(rand.NewPCG(1, 2))
	var accounts []*budget.Account
	for range 100_000 {
		if dice.IntN(10) == 0 || accounts == nil {
			accounts = append(accounts, b.Open(budget.Caller{ID: fmt.Sprint(dice.IntN(3000)), Player: dice.IntN(9) > 0}))
		}
		switch account, bytes := accounts[dice.IntN(len(accounts))], 1<<dice.IntN(27); dice.IntN(20) {
		case 0:
			account.Close()
		case 1:
			account.Give(bytes)
		default:
			_ = account.Reserve(bytes)
		}
		if held := b.Held(); held < 0 || held > budget.DefaultBytes {
			t.Fatalf("%d bytes are held", held)
		}
	}
	for _, account := range accounts {
		account.Close()
	}
	if b.Held() != 0 {
		t.Errorf("%d bytes are still held", b.Held())
	}
}

func TestTheRateCountsCost(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := budget.New(0, 100)
		admitted := func(cost int) (count int) {
			for ; ; count++ {
				account := b.Open(player("ann"))
				if account.Admit(1) != nil {
					account.Close()
					return count
				}
				expect(t, account.ChargeNow(0, cost), "")
				account.Close()
			}
		}
		for cost, want := range map[int]int{1: 200, budget.RequestCost: 200, 10 * budget.RequestCost: 20, budget.MaxCost: 1} {
			time.Sleep(time.Minute)
			if got := admitted(cost); got != want {
				t.Errorf("a burst at the cost %d is %d requests, want %d", cost, got, want)
			}
		}
		time.Sleep(time.Minute)
		costly := b.Open(player("ann"))
		expect(t, costly.Spend(1<<40), fault.LimitExceeded)
		if debt := costly.Debt().Round(time.Second); debt != 8*time.Second {
			t.Errorf("the debt is %v", debt)
		}
		expect(t, b.Open(player("bob")).Admit(1), "")
		expect(t, b.Open(budget.Caller{ID: "ann"}).Spend(1<<40), "")
	})
}

func TestOnlyOneHeavyRequestGoesOnInDebt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := budget.New(0, 100)
		heavy, alsoHeavy, light := b.Open(player("ann")), b.Open(player("ann")), b.Open(player("ann"))
		expect(t, heavy.Spend(2_000_000), "")
		expect(t, alsoHeavy.Spend(200_000), fault.RateLimited)
		expect(t, light.Spend(1000), "")
		expect(t, heavy.Spend(2_000_000), "")
	})
}

func TestARequestIsNotTurnedAwayForItsOwnCost(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		account := budget.New(0, 1).Open(player("ann"))
		expect(t, account.Admit(1), "")
		expect(t, account.Spend(100*budget.RequestCost), "")
		expect(t, account.Admit(500), "")
	})
}

func TestPlayersWaitForRoomForLargeReplies(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b, arrived := budget.New(0, 0), make(chan struct{})
		defer close(arrived)
		for id := range 4 {
			go func() {
				_ = b.Open(player(id)).WithRoomForReply(t.Context(), 16*mebibyte, func() error { <-arrived; return nil })
			}()
		}
		synctest.Wait()
		runs := func(caller budget.Caller, bytes int) bool {
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			defer cancel()
			return b.Open(caller).WithRoomForReply(ctx, bytes, func() error { return nil }) == nil
		}
		got := [3]bool{runs(player("ann"), mebibyte), runs(player("ann"), 1000), runs(budget.Caller{ID: "game"}, mebibyte)}
		if got != [3]bool{false, true, true} {
			t.Errorf("a large read, a small one and one by staff ran: %v", got)
		}
	})
}

func TestOnlyAHeavyRequestIsSpreadOut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := budget.New(0, 100)
		took := func(work func()) time.Duration {
			started := time.Now()
			work()
			return time.Since(started)
		}
		heavy := b.Open(player("ann"))
		spread := took(func() {
			for range 1000 {
				expect(t, heavy.Spend(1000), "")
			}
		})
		atOnce := took(func() {
			expect(t, heavy.ChargeNow(0, 1_000_000), "")
			expect(t, b.Open(player("ann")).Spend(budget.RequestCost), "")
			expect(t, b.Open(player("bob")).Spend(1_000_000), "")
			go func() { _ = heavy.Spend(budget.MaxCost) }()
			expect(t, heavy.Spend(1000), fault.LimitExceeded)
		})
		if spread.Round(10*time.Millisecond) != 180*time.Millisecond || atOnce != 0 {
			t.Errorf("work of 100 ms took %v, and what should not wait took %v", spread, atOnce)
		}
	})
}
