package redis

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"net"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	goredis "github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/maintnotifications"
)

// PasswordVariable holds the password for a URL that has none, since every user
// of a machine can read a command line.
const PasswordVariable = "GAVEL_REDIS_PASSWORD"

// stepTimeout bounds a dial, a write, a read and the wait for a connection.
const stepTimeout = time.Second

// Open makes a client, with connections of its own, for a URL such as
//
//	redis://[[user]:password@]host[:port][/database]
//	rediss://host?ca=FILE[&cert=FILE&key=FILE]
//	redis://host?cluster=true[&addr=host:port]...
//	redis://sentinel?master_name=NAME[&addr=host:port]...[&sentinel_password=...]
//	unix:///path/of/socket
//
// It dials nothing yet. The client keeps to its contexts' deadlines, gives up on
// any step after a second, and leaves retrying to its caller. Only on Redis Cluster
// may it send a command again after a broken connection.
//
// No error quotes the URL: in a mistyped one, any part may be the password.
func Open(rawURL string) (goredis.UniversalClient, error) {
	o, err := parse(rawURL)
	if err != nil {
		return nil, fmt.Errorf("the Redis URL: %w", err)
	}
	o.DialTimeout, o.ReadTimeout, o.WriteTimeout, o.PoolTimeout = stepTimeout, stepTimeout, stepTimeout, stepTimeout
	o.ContextTimeoutEnabled, o.MaxRetries, o.DialerRetries = true, -1, 1
	// Each of these would cost a new connection a round trip that Redis 7.0 refuses.
	o.DisableIdentity, o.MaintNotificationsConfig = true, &maintnotifications.Config{Mode: maintnotifications.ModeDisabled}
	goredis.SetLogger(debugLog{})
	if o.IsClusterMode {
		cluster := o.Cluster()
		// A master that has gone silent redirects nobody, so only asking again finds its successor.
		cluster.ClusterStateReloadInterval = 2 * time.Second
		return goredis.NewClusterClient(cluster), nil
	}
	return goredis.NewUniversalClient(o), nil
}

// Address gives the hosts or the socket in a URL, and nothing that is secret.
func Address(rawURL string) string {
	o, err := parse(rawURL)
	if err != nil {
		return ""
	}
	return strings.Join(o.Addrs, ", ")
}

var (
	urlOptions = []string{"addr", "ca", "cert", "cluster", "key", "master_name", "sentinel_password"}

	errMalformed = errors.New("write it as redis://:PASSWORD@HOST:PORT, or rediss:// for TLS, and percent-encode any of / ? # % @ in the password")
)

func parse(rawURL string) (*goredis.UniversalOptions, error) {
	u, err := url.Parse(strings.TrimSpace(rawURL))
	if err != nil || strings.Contains(rawURL, "#") || u.Scheme != "unix" && strings.Contains(u.Path+u.RawQuery, "@") {
		return nil, errMalformed
	}
	query, err := url.ParseQuery(u.RawQuery)
	if err != nil {
		return nil, errMalformed
	}
	for name := range maps.Keys(query) {
		if !slices.Contains(urlOptions, name) {
			return nil, fmt.Errorf("it has an unknown option; the options are %s", strings.Join(urlOptions, ", "))
		}
	}
	o := &goredis.UniversalOptions{MasterName: query.Get("master_name"), SentinelPassword: query.Get("sentinel_password")}
	o.Username, o.Password = credentials(u.User)
	if o.IsClusterMode, err = strconv.ParseBool(cmp.Or(query.Get("cluster"), "false")); err != nil {
		return nil, errors.New("cluster is true or false")
	}
	if err := locate(o, u, query["addr"]); err != nil {
		return nil, err
	}
	switch {
	case o.IsClusterMode && o.MasterName != "":
		return nil, errors.New("give cluster=true for Redis Cluster or master_name for Sentinel, not both")
	case o.IsClusterMode && o.DB != 0:
		return nil, errors.New("there is only database 0 in Redis Cluster")
	case len(o.Addrs) > 1 && !o.IsClusterMode && o.MasterName == "":
		return nil, errors.New("with several addresses, add cluster=true for Redis Cluster or master_name=NAME for Sentinel")
	case u.Scheme == "rediss":
		o.TLSConfig, err = tlsConfig(query.Get("ca"), query.Get("cert"), query.Get("key"))
	case query.Has("ca") || query.Has("cert") || query.Has("key"):
		return nil, errors.New("ca, cert and key are for TLS, whose URLs begin with rediss://")
	}
	return o, err
}

// credentials takes a lone word for the password, as redis-cli does.
func credentials(given *url.Userinfo) (user, password string) {
	user = given.Username()
	password, hasColon := given.Password()
	if !hasColon {
		user, password = "", user
	}
	return user, cmp.Or(password, os.Getenv(PasswordVariable))
}

// locate fills in the addresses and the database.
func locate(o *goredis.UniversalOptions, u *url.URL, more []string) error {
	if u.Scheme == "unix" && u.Host == "" && u.Path != "" {
		o.Addrs = append([]string{u.Path}, more...)
		return nil
	}
	if u.Scheme != "redis" && u.Scheme != "rediss" {
		return errMalformed
	}
	usualPort := "6379"
	if o.MasterName != "" {
		usualPort = "26379"
	}
	for _, host := range append([]string{u.Host}, more...) {
		at := url.URL{Host: host}
		port := cmp.Or(at.Port(), usualPort)
		if strings.Contains(host, ",") {
			return errors.New("give further hosts as ?addr=HOST:PORT&addr=HOST:PORT")
		}
		if _, err := strconv.ParseUint(port, 10, 16); err != nil || at.Hostname() == "" {
			return errMalformed
		}
		o.Addrs = append(o.Addrs, net.JoinHostPort(at.Hostname(), port))
	}
	database, err := strconv.ParseUint(cmp.Or(strings.Trim(u.Path, "/"), "0"), 10, 31)
	if err != nil {
		return errors.New("what follows the host is the number of a database, as in redis://HOST/2")
	}
	o.DB = int(database)
	return nil
}

// tlsConfig trusts the authority in the file ca, or without one the system's.
func tlsConfig(ca, cert, key string) (*tls.Config, error) {
	config := new(tls.Config)
	if ca != "" {
		pem, err := os.ReadFile(ca)
		if err != nil {
			return nil, fmt.Errorf("ca: %w", err)
		}
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM(pem) {
			return nil, fmt.Errorf("ca: %s holds no certificate in PEM form", ca)
		}
	}
	if cert != "" || key != "" {
		pair, err := tls.LoadX509KeyPair(cert, cmp.Or(key, cert))
		if err != nil {
			return nil, fmt.Errorf("cert and key: %w", err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}

// debugLog keeps go-redis from printing a line for each failed dial.
type debugLog struct{}

func (debugLog) Printf(ctx context.Context, format string, args ...any) {
	slog.DebugContext(ctx, fmt.Sprintf(format, args...))
}
