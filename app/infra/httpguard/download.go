package httpguard

import (
	"io"
	"log/slog"
	"mime"
	"net/http"
	"time"
)

// downloadLimit replaces the server's write timeout, which suits pages.
const downloadLimit = 30 * time.Minute

// SendFile answers with a file that is written as it is read. If that fails, it breaks the connection,
// so that half a file is never taken for the whole.
func SendFile(w http.ResponseWriter, name, contentType string, write func(io.Writer) error, log *slog.Logger) {
	w.Header().Set("Content-Type", contentType)
	w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": name}))
	abort := func(err error) {
		log.Warn("download broken off", "file", name, "error", err)
		panic(http.ErrAbortHandler)
	}
	if err := http.NewResponseController(w).SetWriteDeadline(time.Now().Add(downloadLimit)); err != nil {
		abort(err)
	}
	if err := write(w); err != nil {
		abort(err)
	}
}
