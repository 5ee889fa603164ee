// Package maintenance holds the commands that an admin runs on the server's host: backup, restore, key rotation,
// work on a state, a sign-in link and the doctor.
package maintenance

import (
	"cmp"
	"os"
	"os/user"
	"strconv"
	"time"

	"github.com/sutler-portal/sutler/app/core/request"
)

// hostAct names whoever runs a command on the server's host, as far as the host knows.
func hostAct() request.Act {
	name := "uid " + strconv.Itoa(os.Getuid())
	if me, err := user.Current(); err == nil {
		name = me.Username
	}
	return request.Act{
		By:     request.Person{Name: cmp.Or(os.Getenv("SUDO_USER"), name) + " on the host"},
		At:     time.Now(),
		Origin: request.Origin{Via: "host"},
	}
}
