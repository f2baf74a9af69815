package dbproxy

import (
	"encoding/binary"
	"io"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/x/bsonx/bsoncore"
	"go.mongodb.org/mongo-driver/v2/x/mongo/driver/wiremessage"
)

// message is one frame of MongoDB's wire protocol.
type message []byte

func readMessage(from io.Reader) (message, error) {
	length := make([]byte, 4)
	if _, err := io.ReadFull(from, length); err != nil {
		return nil, err
	}
	m := make(message, max(binary.LittleEndian.Uint32(length), 4))
	_, err := io.ReadFull(from, m[copy(m, length):])
	return m, err
}

// parse returns nothing for the legacy messages of a handshake.
func (m message) parse() (flags wiremessage.MsgFlag, sections []byte) {
	_, _, _, code, rest, _ := wiremessage.ReadHeader(m)
	if code == wiremessage.OpMsg {
		flags, sections, _ = wiremessage.ReadMsgFlags(rest)
	}
	return flags, sections
}

// moreToCome reports whether the sender goes on without waiting for the other side.
func (m message) moreToCome() bool {
	flags, _ := m.parse()
	return flags&wiremessage.MoreToCome != 0
}

// body returns the command, which the driver sends as the first section.
func (m message) body() bson.Raw {
	_, sections := m.parse()
	if len(sections) == 0 {
		return nil
	}
	body, _, _ := bsoncore.ReadDocument(sections[1:])
	return bson.Raw(body)
}
