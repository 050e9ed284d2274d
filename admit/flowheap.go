package admit

// flowHeap orders the siblings that wait in one way. It fills heap.Interface.
type flowHeap struct {
	way   int
	flows []*flow
}

func (h *flowHeap) first() *flow {
	if len(h.flows) == 0 {
		return nil
	}
	return h.flows[0]
}

func (h *flowHeap) Len() int           { return len(h.flows) }
func (h *flowHeap) Less(i, j int) bool { return h.flows[i].before(h.flows[j]) }

func (h *flowHeap) Swap(i, j int) {
	h.flows[i], h.flows[j] = h.flows[j], h.flows[i]
	h.flows[i].index[h.way], h.flows[j].index[h.way] = i+1, j+1
}

func (h *flowHeap) Push(x any) {
	f, _ := x.(*flow)
	h.flows = append(h.flows, f)
	f.index[h.way] = len(h.flows)
}

func (h *flowHeap) Pop() any {
	last := len(h.flows) - 1
	f := h.flows[last]
	h.flows[last], h.flows = nil, h.flows[:last]
	f.index[h.way] = 0
	return f
}
