package redis_test

import (
	"path/filepath"
	"strings"
	"testing"

	"gavel/admit/redis"
	"gavel/admit/redis/redistest"
)

// ping gives the server's answer to a new client, once there has been time for one.
func ping(t *testing.T, url string) (answer string) {
	t.Helper()
	client, err := redis.Open(url)
	if err != nil {
		t.Fatal(err)
	}
	defer client.Close()
	redistest.Eventually(t, "Redis answers", func() bool {
		answer = client.Ping(t.Context()).String()
		return !strings.Contains(answer, "timeout") && !strings.Contains(answer, "deadline")
	})
	return answer
}

func contains(t *testing.T, what, got, want string) {
	t.Helper()
	if !strings.Contains(got, want) {
		t.Errorf("%s: got %q, want %q in it", what, got, want)
	}
}

func TestPasswordsAndTLS(t *testing.T) {
	const password = "p/a?s#s@w:o%rd"
	s := redistest.StartWith(t, redistest.Options{Password: password, TLS: true})
	withoutCA, options, _ := strings.Cut(s.URL, "?")
	contains(t, "with both", ping(t, s.URL), "PONG")
	contains(t, "an unknown authority", ping(t, withoutCA), "unknown authority")
	contains(t, "a wrong password", ping(t, "rediss://:wrong@"+s.Addr+"?"+options), "WRONGPASS")
	contains(t, "no password", ping(t, "rediss://"+s.Addr+"?"+options), "NOAUTH")

	s.Do("acl", "setuser", "judge", "on", ">other", "+@all")
	contains(t, "a user", ping(t, "rediss://judge:other@"+s.Addr+"/2?"+options), "PONG")
	t.Setenv(redis.PasswordVariable, password)
	contains(t, "from the environment", ping(t, "rediss://"+s.Addr+"?"+options), "PONG")

	cert := strings.TrimPrefix(options, "ca=")
	s.Do("config", "set", "tls-ca-cert-file", strings.ReplaceAll(cert, "%2F", "/"), "tls-auth-clients", "yes")
	contains(t, "a client's certificate", ping(t, s.URL+"&cert="+cert+"&key="+strings.Replace(cert, "cert.pem", "key.pem", 1)), "PONG")
}

func TestAUnixSocket(t *testing.T) {
	socket := filepath.Join(t.TempDir(), "s")
	redistest.StartWith(t, redistest.Options{Password: "word"}, "--unixsocket", socket)
	contains(t, "answer", ping(t, "unix://word@"+socket), "PONG")
}

func TestAddresses(t *testing.T) {
	for url, want := range map[string]string{
		"REDIS://:secret@a/":                                   "a:6379",
		"redis://[::1]:7?cluster=true&addr=b":                  "[::1]:7, b:6379",
		"redis://a?master_name=m&sentinel_password=s&addr=b:1": "a:26379, b:1",
	} {
		if got := redis.Address(url); got != want {
			t.Errorf("%q: got %q, want %q", url, got, want)
		}
	}
}

func TestABadURLIsExplainedAndNeverQuoted(t *testing.T) {
	for url, want := range map[string]string{
		"":                                       "redis://",
		"host:6379":                              "redis://",
		"http://:secret@host":                    "redis://",
		"redis://:secret":                        "redis://",
		"redis://:secret@host:99999":             "redis://",
		"redis://:secret/x@host":                 "percent-encode",
		"redis://user:1/secret@host":             "percent-encode",
		"redis://user:1?secret@host":             "percent-encode",
		"redis://user:1#secret@host":             "percent-encode",
		"redis://:%secret@host":                  "percent-encode",
		"redis://host/secret":                    "number of a database",
		"redis://host?secret":                    "unknown option",
		"redis://host?cluster=secret":            "true or false",
		"redis://:secret@a,b":                    "addr=",
		"redis://:secret@a?addr=b":               "cluster=true",
		"redis://:secret@a/1?cluster=true":       "only database 0",
		"redis://a?cluster=true&master_name=m":   "not both",
		"redis://:secret@host?ca=ca.pem":         "rediss://",
		"rediss://:secret@host?ca=missing.pem":   "no such file",
		"rediss://:secret@host?ca=open_test.go":  "no certificate",
		"rediss://:secret@host?cert=missing.pem": "no such file",
	} {
		_, err := redis.Open(url)
		if err == nil || strings.Contains(err.Error(), "secret") || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q and no secret", url, err, want)
		}
	}
}
