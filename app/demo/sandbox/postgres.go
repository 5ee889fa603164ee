package sandbox

import (
	"context"
	"crypto/subtle"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"time"
)

// The first four bytes of a PostgreSQL client's opening message are these if it asks for TLS or for GSSAPI.
const askForTLS, askForGSSAPI = "\x04\xd2\x16\x2f", "\x04\xd2\x16\x30"

// servePostgres speaks just enough of PostgreSQL's protocol to tell a client whether its password is right.
func (s *Sandbox) servePostgres(ctx context.Context) error {
	stop := context.AfterFunc(ctx, func() { _ = s.postgres.Close() }) // This is what ends the loop.
	defer stop()
	for {
		conn, err := s.postgres.Accept()
		if errors.Is(err, net.ErrClosed) {
			return nil
		}
		if err != nil {
			return fmt.Errorf("accept a PostgreSQL client: %w", err)
		}
		go func() {
			// The client has gone if any of these fails.
			_ = conn.SetDeadline(time.Now().Add(time.Minute))
			_ = s.checkPassword(conn)
			_ = conn.Close()
		}()
	}
}

func (s *Sandbox) checkPassword(conn net.Conn) error {
	opening, err := receive(conn, 0)
	if err != nil {
		return err
	}
	for opening == askForTLS || opening == askForGSSAPI {
		if _, err := io.WriteString(conn, "N"); err != nil {
			return err
		}
		opening, err = receive(conn, 0)
		if err != nil {
			return err
		}
	}
	_, user, _ := strings.Cut(opening, "\x00user\x00")
	user, _, _ = strings.Cut(user, "\x00")

	const askForPassword = "\x00\x00\x00\x03"
	if err := send(conn, 'R', askForPassword); err != nil {
		return err
	}
	password, err := receive(conn, 1)
	if err != nil {
		return err
	}
	database, found := lookup[Database](s, DatabaseType, user)
	if !found || subtle.ConstantTimeCompare([]byte(password), []byte(database.Password+"\x00")) != 1 {
		return send(conn, 'E', "SFATAL\x00C28P01\x00Mpassword authentication failed\x00\x00")
	}
	return send(conn, 'E', "SFATAL\x00C0A000\x00MThe password is right. This is the sandbox, which runs no SQL.\x00\x00")
}

// receive returns the body of a message whose length comes after typeBytes bytes. An opening message has no type.
func receive(conn net.Conn, typeBytes int) (string, error) {
	header := make([]byte, typeBytes+4)
	if _, err := io.ReadFull(conn, header); err != nil {
		return "", err
	}
	length := binary.BigEndian.Uint32(header[typeBytes:])
	if length < 4 || length > 10_000 {
		return "", errors.New("the message is not PostgreSQL's")
	}
	body := make([]byte, length-4)
	_, err := io.ReadFull(conn, body)
	return string(body), err
}

// send writes a message whose body is shorter than 252 bytes.
func send(conn net.Conn, messageType byte, body string) error {
	_, err := conn.Write(append([]byte{messageType, 0, 0, 0, byte((len(body) + 4) & 0xff)}, body...))
	return err
}
