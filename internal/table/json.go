package table

import (
	"bytes"
	"encoding/json/jsontext"
	"errors"
	"io"
	"slices"
)

// ParseJSON reads UTF-8 JSON. Several values in a row become a List, and none a Null.
func ParseJSON(text []byte) (*Node, error) {
	parser := jsonParser{text: text, line: 1, decoder: jsontext.NewDecoder(bytes.NewBuffer(text))}
	for {
		err := parser.pushValue("", 0)
		if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
			return nil, describeSyntax(text, syntax)
		} else if errors.Is(err, io.EOF) {
			return joinDocuments(parser.stack), nil
		} else if err != nil {
			return nil, err
		}
	}
}

func describeSyntax(text []byte, syntax *jsontext.SyntacticError) error {
	before, after := text[:min(int(syntax.ByteOffset), len(text))], text[min(int(syntax.ByteOffset), len(text)):]
	line := 1 + bytes.Count(before, []byte("\n"))
	switch {
	case errors.Is(syntax, jsontext.ErrDuplicateName):
		return errorAt(line, "the key %q is repeated", syntax.JSONPointer.LastToken())
	case errors.Is(syntax, io.ErrUnexpectedEOF):
		return errorAt(line, "the JSON stops short; is the file half-written?")
	case bytes.HasPrefix(after, []byte("/")):
		return errorAt(line, "JSON has no comments; remove it")
	case bytes.HasPrefix(after, []byte(",")):
		return errorAt(line, "not valid JSON: a comma too many")
	}
	return errorAt(line, "not valid JSON: %v", syntax.Err)
}

type jsonParser struct {
	text    []byte
	decoder *jsontext.Decoder
	// stack holds the children of every open container, so that each gets a slice of exact size.
	stack  []Node
	values int
	line   int
	offset int64
}

func (p *jsonParser) pushValue(key string, depth int) error {
	token, err := p.decoder.ReadToken()
	if err != nil {
		return err
	}
	end := p.decoder.InputOffset()
	p.line += bytes.Count(p.text[p.offset:end], []byte("\n"))
	p.offset = end
	if p.values++; p.values > MaxValues {
		return errTooManyValues
	}
	node := Node{Key: key, Line: int32(p.line)}
	switch token.Kind() {
	case '"':
		node.Kind, node.Text = Text, token.String()
	case '0':
		node.Kind, node.Text = Number, token.String()
	case 't', 'f':
		node.Kind, node.Text = Bool, token.String()
	case '[':
		node.Kind = List
		node.Children, err = p.readChildren(']', depth+1)
	case '{':
		node.Kind = Object
		node.Children, err = p.readChildren('}', depth+1)
	}
	p.stack = append(p.stack, node)
	return err
}

func (p *jsonParser) readChildren(closing jsontext.Kind, depth int) ([]Node, error) {
	if depth > MaxDepth {
		return nil, errorAt(p.line, "values nest deeper than %d levels", MaxDepth)
	}
	start := len(p.stack)
	for p.decoder.PeekKind() != closing {
		var key string
		if closing == '}' {
			token, err := p.decoder.ReadToken()
			if err != nil {
				return nil, err
			}
			key = token.String()
		}
		if err := p.pushValue(key, depth); err != nil {
			return nil, err
		}
	}
	children := slices.Clone(p.stack[start:])
	p.stack = p.stack[:start]
	_, err := p.decoder.ReadToken()
	return children, err
}
