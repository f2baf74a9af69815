package jobs

import "testing"

func TestDescriptionsNameItemsAndAmounts(t *testing.T) {
	const take = `{"adjustBalance": {"currency": "gems", "amount": -5}}`
	for text, want := range map[string]string{
		take + `, {"grantItem": {"prototypeId": "potion", "quantity": 3}}`:                         "Take 5 gems, grant 3 potion in bag",
		`{"setBalance": {"currency": "gold", "amount": 0}}, {"removeItems": {"where": {}}}`:        "Set gold to 0, remove matching items in bag",
		`{"removeItem": {"prototypeId": "key", "quantity": 2}}, {"adjustCapacity": {"slots": 10}}`: "Remove 2 key, change capacity by +10 in bag",
		`{"claimMail": {}},` + take + "," + take + "," + take + "," + take + "," + take:            "Apply claimMail, take 5 gems, take 5 gems, take 5 gems and 2 more in bag",
	} {
		operations, err := decodeOperations("[" + text + "]")
		if err != nil {
			t.Fatal(err)
		}
		if got := Apply(operations, "bag", "").job.Description; got != want {
			t.Errorf("%s:\n got %q\nwant %q", text, got, want)
		}
	}
}
