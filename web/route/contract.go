package route

import "reflect"

// Contract is what an API route takes and gives. A nil type means nothing.
type Contract struct {
	Summary string
	Status  int
	// Query, Body and Reply are the types that the handler is given and returns.
	Query, Body, Reply reflect.Type
	// Takes and Gives list the media types, other than JSON, of the request's body and the reply's.
	Takes, Gives string
}
