package table

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"strconv"
	"unicode/utf8"

	// Version 4 refuses text that people type and that catalogs in use may hold, such as {price: -}.
	"go.yaml.in/yaml/v3"
)

var (
	// versionDirective is one that the library refuses, although it reads values as YAML 1.2 does.
	versionDirective = regexp.MustCompile(`(?m)^%YAML[ \t]+1\.[02]\b`)
	yamlErrorText    = regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)$`)
)

// yamlSlips are causes of syntax errors that the library's messages do not name.
var yamlSlips = []struct{ text, fix string }{
	{"\n\t", "indent with spaces, not tabs"},
	{":\u00a0", "replace the no-break space after a colon with a plain one"},
	{"\n```", "remove the lines of Markdown that start with ```"},
}

// ParseYAML reads UTF-8 YAML, expanding aliases and merge keys. Several documents become a List,
// and none a Null.
func ParseYAML(text []byte) (*Node, error) {
	text = versionDirective.ReplaceAll(text, []byte("%YAML 1.1"))
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	converter := yamlConverter{anchors: map[*yaml.Node]anchored{}}
	var documents []Node
	for {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return joinDocuments(documents), nil
		} else if err != nil {
			parts := yamlErrorText.FindStringSubmatch(err.Error())
			line, _ := strconv.Atoi(parts[1])
			for _, slip := range yamlSlips {
				if bytes.Contains(text, []byte(slip.text)) {
					parts[2] += "; " + slip.fix
				}
			}
			return nil, errorAt(line, "not valid YAML: %s", parts[2])
		}
		for _, content := range document.Content {
			node, err := converter.convert(content, 0)
			if err != nil {
				return nil, err
			}
			if node.Kind != Null {
				documents = append(documents, node)
			}
		}
	}
}

// expansion is the size that a part of a document has once its aliases are written out.
type expansion struct{ values, bytes int }

type anchored struct {
	node Node
	size expansion
}

// yamlConverter converts an anchored value once and charges for every use, so that refusing a
// file of nested aliases takes no memory.
type yamlConverter struct {
	anchors map[*yaml.Node]anchored
	size    expansion
}

func (c *yamlConverter) charge(size expansion, line int) error {
	c.size = expansion{c.size.values + size.values, c.size.bytes + size.bytes}
	if c.size.values > MaxValues || c.size.bytes > MaxUnpackedBytes {
		return errorAt(line, "with its aliases expanded the file exceeds %d values or %d MB", MaxValues, MaxUnpackedBytes>>20)
	}
	return nil
}

func (c *yamlConverter) convert(source *yaml.Node, depth int) (Node, error) {
	if source.Kind == yaml.AliasNode {
		target, complete := c.anchors[source.Alias]
		if !complete {
			return Node{}, errorAt(source.Line, "the alias *%s is inside its own anchor", source.Value)
		}
		target.node.Line = int32(source.Line)
		return target.node, c.charge(target.size, source.Line)
	}
	if depth > MaxDepth {
		return Node{}, errorAt(source.Line, "values nest deeper than %d levels", MaxDepth)
	}
	before := c.size
	err := c.charge(expansion{1, len(source.Value)}, source.Line)
	if err != nil {
		return Node{}, err
	}
	node := Node{Line: int32(source.Line)}
	switch source.Kind {
	case yaml.SequenceNode:
		node.Kind = List
		node.Children, err = c.convertElements(source.Content, depth+1)
	case yaml.MappingNode:
		node.Kind = Object
		if err := checkCommas(source); err != nil {
			return Node{}, err
		}
		node.Children, err = c.convertMembers(source.Content, depth+1)
	default:
		node.Kind, node.Text = scalarKind(source), source.Value
		// The value would lose its first word, or stand for something that another program fetches.
		if tag := source.ShortTag(); len(tag) > 1 && tag[0] == '!' && tag[1] != '!' {
			err = errorAt(source.Line, "YAML takes %s for a tag; remove it, or put the whole value in quotes", tag)
		}
	}
	if source.Anchor != "" {
		c.anchors[source] = anchored{node, expansion{c.size.values - before.values, c.size.bytes - before.bytes}}
	}
	return node, err
}

// checkCommas catches {price: 1,500} and {name: Axe, old}, where what follows the comma becomes a key.
func checkCommas(mapping *yaml.Node) error {
	for i := 2; i+1 < len(mapping.Content) && mapping.Style&yaml.FlowStyle != 0; i += 2 {
		before, key, value := mapping.Content[i-1], mapping.Content[i], mapping.Content[i+1]
		// With a colon, the missing value would start one column further on.
		hasNoColon := value.Line == key.Line && value.Column == key.Column+utf8.RuneCountInString(key.Value)
		if before.Value != "" && value.Kind == yaml.ScalarNode && value.Value == "" && hasNoColon {
			return errorAt(key.Line, "a comma parts %.40q from %.40q; write a number without commas, "+
				"and put text that has one in quotes", before.Value, key.Value)
		}
	}
	return nil
}

func scalarKind(scalar *yaml.Node) Kind {
	switch scalar.ShortTag() {
	case "!!null":
		return Null
	case "!!bool":
		return Bool
	case "!!int", "!!float":
		// YAML would read 010 as eight. Nobody who pads a code means that.
		if text := scalar.Value; len(text) < 2 || text[0] != '0' || !isDigit(text[1]) {
			return Number
		}
	}
	return Text
}

func (c *yamlConverter) convertElements(sources []*yaml.Node, depth int) ([]Node, error) {
	elements := make([]Node, len(sources))
	for i, source := range sources {
		var err error
		if elements[i], err = c.convert(source, depth); err != nil {
			return nil, err
		}
	}
	return elements, nil
}

func (c *yamlConverter) convertMembers(sources []*yaml.Node, depth int) ([]Node, error) {
	pairs, err := c.convertElements(sources, depth)
	if err != nil {
		return nil, err
	}
	members, lines := make([]Node, 0, len(pairs)/2), map[string]int32{}
	var merged []Node
	for i := 0; i+1 < len(pairs); i += 2 {
		key, value := pairs[i], pairs[i+1]
		switch first, repeated := lines[key.Text]; {
		case !key.IsScalar():
			return nil, errorAt(int(key.Line), "a key must be plain text")
		case repeated:
			return nil, errorAt(int(key.Line), "the key %q is repeated: line %d has it too", key.Text, first)
		case sources[i].ShortTag() == "!!merge" && value.Kind == List:
			merged = append(merged, value.Children...)
		case sources[i].ShortTag() == "!!merge":
			merged = append(merged, value)
		default:
			value.Key, value.Line, lines[key.Text] = key.Text, key.Line, key.Line
			members = append(members, value)
		}
	}
	for _, base := range merged {
		if base.Kind != Object {
			return nil, errorAt(int(base.Line), "<< can merge only mappings")
		}
		for _, member := range base.Children {
			if _, overridden := lines[member.Key]; !overridden {
				members, lines[member.Key] = append(members, member), member.Line
			}
		}
	}
	return members, nil
}
