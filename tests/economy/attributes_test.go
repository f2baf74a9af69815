package economy_test

import (
	"fmt"
	"testing"
)

func (g *game) revert(version int64) int64 {
	g.Helper()
	return g.do(fmt.Sprintf(`mutation { revertChange(playerId: "ann", version: %d) { version } }`, version)).
		Int("revertChange.version")
}

func (g *game) update(input string) (version int64) {
	g.Helper()
	return g.must("ann", "updateItem", input).Int("receipt.version")
}

func TestRemoveAtZeroNeedsAnAttributeThatIsThere(t *testing.T) {
	g := newGame(t, start(t))
	for _, edit := range []string{`increment: {Wear: -1}`, `set: {Wear: 0}`, ``} {
		g.refuses("INVALID_INPUT", mutation("ann", "updateItem", `{itemId: #7, removeAtZero: "Wear", `+edit+`}`))
	}
}

func TestIncrementsAreDecimal(t *testing.T) {
	g := newGame(t, start(t))
	g.update(`{itemId: #7, set: {wear: 1, a: 0.1, b: 1.1, c: 1e-300}}`)
	g.update(`{itemId: #7, increment: {a: 0.2, b: 2.2, c: 5}}`)
	for range 9 {
		g.update(`{itemId: #7, increment: {wear: -0.1}, removeAtZero: "wear"}`)
	}
	g.changed("#7=axe*1[a:0.3 b:3.3 c:5 wear:0.1]")
	g.update(`{itemId: #7, increment: {wear: -0.1}, removeAtZero: "wear"}`)
	g.changed("#7=")
}

func TestUnsetLeavesNoEmptyObject(t *testing.T) {
	g := newGame(t, start(t))
	g.update(`{itemId: #3, set: {s: {t: {x: 1}}, kept: {}}}`)
	g.update(`{itemId: #3, unset: ["s.t.x"]}`)
	g.changed("#3=ore*6[kept:map[]]")
}

func TestEmptyObjectsDoNotKeepStacksApart(t *testing.T) {
	g := newGame(t, start(t))
	g.update(`{itemId: #2, set: {s: {t: {x: 1}}}}`)
	g.update(`{itemId: #6, set: {s: {t: {}}}}`)
	g.mark()
	g.must("ann", "grantItem", `{prototypeId: "potion"}`)
	g.changed("#6=potion*3[s:map[t:map[]]]")
	g.update(`{itemId: #2, unset: ["s"]}`)
	g.must("ann", "mergeStacks", `{fromItemId: #6, intoItemId: #2}`)
	g.changed("#2=potion*8, #6=")
}

func TestUndoLeavesNoEmptyObjectAndKeepsLaterEdits(t *testing.T) {
	g := newGame(t, start(t))
	g.update(`{itemId: #3, set: {s: {x: 1}}}`)
	unsetX := g.update(`{itemId: #3, unset: ["s.x"]}`)
	setY := g.update(`{itemId: #3, set: {s: {y: 2}}}`)
	undoUnset := g.revert(unsetX)
	g.changed("#3=ore*6[s:map[x:1 y:2]]")
	g.revert(setY)
	g.changed("#3=ore*6[s:map[x:1]]")
	g.revert(undoUnset)
	g.changed("#3=ore*6")
}
