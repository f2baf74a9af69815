package resolvers

import (
	"cmp"

	"satchel/internal/fault"
	"satchel/inventory"
	"satchel/store"
)

// precompile finds every bad argument below a field without resolving anything.
func precompile(field selected) error {
	_, err := compiled(field, 'c', func(field selected) (struct{}, error) {
		if field.typeName() == "Inventory" {
			if _, err := inventoryPlanOf(field); err != nil {
				return struct{}{}, err
			}
		}
		children, err := field.children()
		for i := 0; i < len(children) && err == nil; i++ {
			if err = cmp.Or(checkArguments(children[i]), checkInResult(children[i])); err == nil && children[i].Field.Selections != nil {
				err = precompile(children[i])
			}
		}
		return struct{}{}, err
	})
	return err
}

// checkArguments checks those that mean the same on every field.
func checkArguments(field selected) error {
	first, _ := field.Args["first"].(*int)
	offset, _ := field.Args["offset"].(*int)
	if _, err := pageOf([]int{}, first, offset); err != nil {
		return err
	}
	if container, has := field.Args["container"].(string); has {
		return cmp.Or(inventory.CheckContainer(catalogOf(field.ctx), container), mayUseContainer(field.ctx, container))
	}
	return nil
}

// checkInResult refuses now what a field's resolver would refuse only after the change was made.
func checkInResult(field selected) (err error) {
	catalog := catalogOf(field.ctx)
	switch field.Object + "." + field.name() {
	case "Inventory.asOf":
		return fault.Invalid("asOf can fail for what the history holds, so it belongs in a query, not in a mutation's result")
	case "Inventory.changes":
		return checkVersion(new(argument[int64](field, "afterVersion")))
	case "Inventory.history":
		_, err = changeCursor.number(argument[*string](field, "after"))
	case "Inventory.canCraft":
		craft := inventory.Craft{RecipeID: argument[string](field, "recipeId"), Times: argument[int](field, "times")}
		return craft.CheckFor(actorOf(field.ctx), catalog)
	case "Player.trades":
		return tradeCursor.value(argument[*string](field, "after"), new(store.Place))
	case "Player.purchasesLeft":
		shopID, prototypeID := argument[string](field, "shopId"), argument[string](field, "prototypeId")
		_, _, err = inventory.Offer(actorOf(field.ctx), catalog, shopID, prototypeID)
	}
	return err
}
