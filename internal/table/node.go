package table

import (
	"fmt"
	"strconv"
)

// Kind is the type of a Node.
type Kind uint8

// The kinds. A cell of a sheet is Untyped: its column decides what it is.
const (
	Null Kind = iota
	Untyped
	Text
	Number
	Bool
	List
	Object
)

var errTooManyValues = fmt.Errorf("the file holds more than %d values; split it into several", MaxValues)

// Node is a value of a JSON or YAML document. Unlike a decoded map it keeps order, lines and the
// spelling of numbers, so that the id 001 stays 001.
type Node struct {
	Kind Kind
	Line int32
	// Key is the name of a member of an Object.
	Key string
	// Text is a scalar as written, without quotes and escapes.
	Text string
	// Children are the elements of a List or the members of an Object.
	Children []Node
}

// IsScalar reports whether the node is neither a List nor an Object.
func (n *Node) IsScalar() bool { return n.Kind != List && n.Kind != Object }

// Member returns the member of an Object with this key, or nil.
func (n *Node) Member(key string) *Node {
	for i := range n.Children {
		if n.Kind == Object && n.Children[i].Key == key {
			return &n.Children[i]
		}
	}
	return nil
}

// NumberValue returns a Number as an int64 if it is whole, else as a float64.
func (n *Node) NumberValue() (any, error) {
	if number, ok := parsePlain(n.Text, DecimalPoint); ok {
		return number, nil
	}
	// YAML also has 0x1F, 0o17 and 1_000.
	if whole, err := strconv.ParseInt(n.Text, 0, 64); err == nil {
		return whole, nil
	}
	return nil, fmt.Errorf("the number %.40s is not finite or does not fit in 64 bits; put it in quotes to keep it as text", n.Text)
}

// joinDocuments makes one list of a file's several documents, as in JSON Lines.
func joinDocuments(documents []Node) *Node {
	switch len(documents) {
	case 0:
		return &Node{}
	case 1:
		return &documents[0]
	}
	return &Node{Kind: List, Line: documents[0].Line, Children: documents}
}
