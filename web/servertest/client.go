package servertest

import (
	"archive/zip"
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"testing"

	"gavel/judge/verdict"
)

// Roots holds the certificates that clients trust.
var Roots = x509.NewCertPool()

var transport = &http.Transport{MaxIdleConnsPerHost: 256, TLSClientConfig: &tls.Config{RootCAs: Roots}}

// Object is a JSON object.
type Object = map[string]any

// Client calls a server's API as one caller. It never retries, and follows no redirect.
type Client struct {
	// Authorization is the header's value.
	Authorization string
	server        *Server
}

// Anonymous is a caller without credentials.
func (s *Server) Anonymous() *Client { return &Client{server: s} }

// WithPassword is a caller that uses HTTP Basic.
func (s *Server) WithPassword(name, password string) *Client {
	return &Client{"Basic " + base64.StdEncoding.EncodeToString([]byte(name+":"+password)), s}
}

// NewUser creates an account that has tokens only, and returns its caller.
func (s *Server) NewUser(name, role string) *Client {
	s.tb.Helper()
	s.Admin.Do(http.MethodPost, "/api/v1/users", Object{"name": name, "role": role}).Want(http.StatusCreated)
	return s.Admin.TokenFor(name)
}

// TokenFor creates a token for an account, and returns the caller that uses it.
func (c *Client) TokenFor(name string) *Client {
	c.server.tb.Helper()
	var reply struct{ Token string }
	c.Do(http.MethodPost, "/api/v1/users/"+name+"/tokens", nil).Want(http.StatusCreated).Decode(&reply)
	return &Client{"Bearer " + reply.Token, c.server}
}

// Reply is a response, read in full.
type Reply struct {
	Status int
	Header http.Header
	Body   []byte

	tb      testing.TB
	request string
}

// Get makes a GET request. headers are names and values in turn.
func (c *Client) Get(path string, headers ...string) Reply {
	c.server.tb.Helper()
	return c.Do(http.MethodGet, path, nil, headers...)
}

// Do makes a request. A body that is an io.Reader or []byte goes as it is, and any other as JSON.
func (c *Client) Do(method, path string, body any, headers ...string) Reply {
	c.server.tb.Helper()
	reply, err := c.Try(method, path, body, headers...)
	c.server.must(err)
	return reply
}

// Try is Do, but returns the error when no response comes.
func (c *Client) Try(method, path string, body any, headers ...string) (Reply, error) {
	reply := Reply{tb: c.server.tb, request: method + " " + path}
	content, err := encode(body)
	if err != nil {
		return reply, err
	}
	request, err := http.NewRequestWithContext(c.server.tb.Context(), method, c.server.URL+path, content)
	if err != nil {
		return reply, err
	}
	if c.Authorization != "" {
		request.Header.Set("Authorization", c.Authorization)
	}
	for pair := range slices.Chunk(headers, 2) {
		request.Header.Set(pair[0], pair[1])
	}
	response, err := transport.RoundTrip(request)
	if err != nil {
		return reply, err
	}
	reply.Status, reply.Header = response.StatusCode, response.Header
	reply.Body, err = io.ReadAll(response.Body)
	return reply, errors.Join(err, response.Body.Close())
}

func encode(body any) (io.Reader, error) {
	switch body := body.(type) {
	case nil:
		return http.NoBody, nil
	case io.Reader:
		return body, nil
	case []byte:
		return bytes.NewReader(body), nil
	}
	data, err := json.Marshal(body)
	return bytes.NewReader(data), err
}

// Want ends the test unless the reply has that status, and each of the texts in its body.
func (r Reply) Want(status int, texts ...string) Reply {
	r.tb.Helper()
	absent := func(text string) bool { return !bytes.Contains(r.Body, []byte(text)) }
	if r.Status != status || slices.ContainsFunc(texts, absent) {
		r.tb.Fatalf("%s: want %d with %q, got %d %.2000s", r.request, status, texts, r.Status, r.Body)
	}
	return r
}

// Decode reads the JSON body into value.
func (r Reply) Decode(value any) {
	r.tb.Helper()
	if err := json.Unmarshal(r.Body, value); err != nil {
		r.tb.Fatalf("%s: %v in %.2000s", r.request, err, r.Body)
	}
}

// Submission is the API's document of that name.
type Submission struct {
	verdict.Result
	ID       uint64
	Status   string
	Position int
	Version  int
}

// Submission reads the body as a submission.
func (r Reply) Submission() (sub Submission) {
	r.tb.Helper()
	r.Decode(&sub)
	return sub
}

// Zip packs files, given as names and contents.
func Zip(tb testing.TB, files map[string]string) []byte {
	tb.Helper()
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		entry, err := archive.Create(name)
		if err == nil {
			_, err = io.WriteString(entry, files[name])
		}
		if err != nil {
			tb.Fatal(err)
		}
	}
	if err := archive.Close(); err != nil {
		tb.Fatal(err)
	}
	return packed.Bytes()
}

// AddProblem imports and publishes a package under an id, as a new version if that exists.
func (s *Server) AddProblem(id string, files map[string]string) {
	s.tb.Helper()
	s.Admin.Do(http.MethodPost, "/api/v1/problems?publish=true&problem="+id, Zip(s.tb, files)).Want(http.StatusCreated)
}

// Send posts a source, and returns whatever the server answers.
func (c *Client) Send(problem, language, source string, headers ...string) Reply {
	c.server.tb.Helper()
	return c.Do(http.MethodPost, "/api/v1/submissions", Object{"problem": problem, "language": language, "source": source}, headers...)
}

// Submit posts a source, and returns the accepted submission's id.
func (c *Client) Submit(problem, language, source string) uint64 {
	c.server.tb.Helper()
	return c.Send(problem, language, source).Want(http.StatusAccepted).Submission().ID
}

// Wait returns a submission once it is done.
func (c *Client) Wait(id uint64) (sub Submission) {
	c.server.tb.Helper()
	Eventually(c.server.tb, fmt.Sprint("submission ", id, " is done"), func() bool {
		reply := c.Get(fmt.Sprintf("/api/v1/submissions/%d?wait=30s", id))
		if reply.Header.Get("Retry-After") == "" {
			sub = reply.Want(http.StatusOK).Submission()
		}
		return sub.Status == "done"
	})
	return sub
}
