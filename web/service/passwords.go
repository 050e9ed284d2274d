package service

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/base64"
	"fmt"
	"math/big"
	"strings"
	"unicode/utf8"

	"golang.org/x/crypto/argon2"

	"gavel/admit"
	"gavel/store"
)

// Argon2id at OWASP's minimum: 19 MiB, two passes, one lane.
const (
	argonMemoryKiB = 19 << 10
	argonPasses    = 2
	argonLength    = 32
	argonHead      = "$argon2id$v=19$m=%d,t=%d,p=1$"

	MaxPasswordLength = 256
)

// hashPassword returns a PHC string, which carries its own parameters.
func hashPassword(password string) string {
	return hashWith(password, []byte(rand.Text()), argonMemoryKiB, argonPasses)
}

func hashWith(password string, salt []byte, memory, passes uint32) string {
	encode := base64.RawStdEncoding.EncodeToString
	sum := argon2.IDKey([]byte(password), salt, passes, memory, 1, argonLength)
	return fmt.Sprintf(argonHead, memory, passes) + encode(salt) + "$" + encode(sum)
}

// verifyPassword takes as long without a hash as with one, so that timing does
// not tell which names exist.
func verifyPassword(password, hash string) bool {
	var memory, passes uint32
	var tail string
	if _, err := fmt.Sscanf(hash, argonHead+"%s", &memory, &passes, &tail); err != nil {
		hashPassword(password)
		return false
	}
	encodedSalt, _, _ := strings.Cut(tail, "$")
	salt, err := base64.RawStdEncoding.DecodeString(encodedSalt)
	return err == nil && subtle.ConstantTimeCompare([]byte(hashWith(password, salt, memory, passes)), []byte(hash)) == 1
}

// NewPasswordHash checks and hashes a new password, within the bulkhead for hashing.
func (s *Core) NewPasswordHash(ctx context.Context, password string) (string, error) {
	if password == "" || utf8.RuneCountInString(password) > MaxPasswordLength {
		return "", Errorf(Invalid, "A password needs 1 to %d characters.", MaxPasswordLength)
	}
	release, err := s.gate.Hold(ctx, admit.Hashing, 1)
	if err != nil {
		return "", err
	}
	defer release()
	return hashPassword(password), nil
}

// claimant is the account that someone claims to be, or a stand-in that no password fits.
func (s *Service) claimant(name string) *store.User {
	if user := s.store.UserNamed(name); user != nil {
		return user
	}
	return &store.User{Name: fmt.Sprintf("%.*s", MaxNameLength, strings.ToLower(name))}
}

var errWrongPassword = &Error{Unauthenticated, "The name or the password is wrong."}

// checkPassword verifies a password, subject to the limits on failed sign-ins.
func (s *Service) checkPassword(ctx context.Context, c Caller, user *store.User, password string) error {
	device := c.deviceID()
	attempt := admit.Attempt{
		Name: user.Name, Address: c.Address, Device: device, Era: fmt.Sprintf("%.4x", sha256.Sum256([]byte(user.PasswordHash))),
		Known: user.PasswordHash != "" && hmac.Equal([]byte(c.Device), []byte(knownDevice(device, user))),
	}
	ok, err := s.gate.CheckPassword(ctx, attempt, func() bool { return verifyPassword(password, user.PasswordHash) })
	if err == nil && !ok {
		return errWrongPassword
	}
	return err
}

func (c Caller) deviceID() string {
	id, _, _ := strings.Cut(c.Device, ".")
	return fmt.Sprintf("%.32s", id)
}

// knownDevice is the cookie of a browser that has signed in as user. A new password voids it.
func knownDevice(device string, user *store.User) string {
	mac := hmac.New(sha256.New, []byte(user.PasswordHash))
	mac.Write([]byte(device))
	return device + "." + base64.RawURLEncoding.EncodeToString(mac.Sum(nil))
}

// RandomPassword has 49 bits, in signs that nobody misreads on a slip of paper.
func RandomPassword() string {
	const signs = "abcdefghjkmnpqrstuvwxyz23456789"
	password := make([]byte, 10)
	for i := range password {
		n, _ := rand.Int(rand.Reader, big.NewInt(int64(len(signs)))) // this Reader never fails
		password[i] = signs[n.Int64()]
	}
	return string(password)
}

// Slip is what one person needs to sign in. Note is a class, a team or a seat.
type Slip struct{ Name, DisplayName, Password, Note string }
