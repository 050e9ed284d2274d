package service

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/base64"
	"fmt"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"golang.org/x/crypto/argon2"
	"golang.org/x/sync/singleflight"

	"gavel/admit"
	"gavel/store"
)

// Argon2id at OWASP's minimum: 19 MiB, two passes, one lane.
const (
	argonMemoryKiB = 19 << 10
	argonPasses    = 2
	argonLength    = 32
	argonHead      = "$argon2id$v=19$m=%d,t=%d,p=1$"

	maxPasswordLength = 256
	// rememberFor is how long a verified Basic credential needs no hashing.
	rememberFor = 5 * time.Minute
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

// newPasswordHash checks and hashes a new password, within the bulkhead for hashing.
func (s *Service) newPasswordHash(ctx context.Context, password string) (string, error) {
	if password == "" || utf8.RuneCountInString(password) > maxPasswordLength {
		return "", Errorf(Invalid, "A password needs 1 to %d characters.", maxPasswordLength)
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
	return &store.User{Name: fmt.Sprintf("%.*s", maxNameLength, strings.ToLower(name))}
}

// checkPassword verifies a password, subject to the limits on failed sign-ins.
func (s *Service) checkPassword(ctx context.Context, c Caller, user *store.User, password string) error {
	device := c.deviceID()
	attempt := admit.Attempt{
		Name: user.Name, Address: c.Address, Device: device,
		Known: user.PasswordHash != "" && hmac.Equal([]byte(c.Device), []byte(knownDevice(device, user))),
	}
	ok, err := s.gate.CheckPassword(ctx, attempt, func() bool { return verifyPassword(password, user.PasswordHash) })
	if err == nil && !ok {
		return &Error{Unauthenticated, "The name or the password is wrong."}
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

// passwords remembers at most one verified Basic credential for each account.
type passwords struct {
	salt     string
	verified sync.Map // user id → remembered
	checking singleflight.Group
}

type remembered struct {
	proof [sha256.Size]byte
	until time.Time
}

// IdentifyPassword signs the caller in by HTTP Basic credentials.
func (s *Service) IdentifyPassword(ctx context.Context, c *Caller, name, password string) error {
	user := s.claimant(name)
	// The stored hash is part of the proof, so a changed password is forgotten at once.
	proof := sha256.Sum256([]byte(s.passwords.salt + user.Name + ":" + user.PasswordHash + ":" + password))
	seen, _ := s.passwords.verified.Load(user.ID)
	if seen, ok := seen.(remembered); !ok || seen.proof != proof || time.Now().After(seen.until) {
		// A script's parallel first requests share one hashing.
		_, err, _ := s.passwords.checking.Do(string(proof[:]), func() (any, error) {
			return nil, s.verifyBasic(ctx, *c, user, password)
		})
		if err != nil {
			return err
		}
		s.passwords.verified.Store(user.ID, remembered{proof, time.Now().Add(rememberFor)})
	}
	c.User = user
	return nil
}

func (s *Service) verifyBasic(ctx context.Context, c Caller, user *store.User, password string) error {
	ctx, cancel := context.WithTimeout(ctx, OpSignIn.Timeout)
	defer cancel()
	ctx, pass, err := s.Admit(ctx, &c, Arrival{Operation: OpSignIn})
	if err != nil {
		return err
	}
	defer pass.Done(true)
	return s.checkPassword(ctx, c, user, password)
}
