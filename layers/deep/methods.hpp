#pragma once

#include <dbn/graph/graph.hpp>

// What becomes of a pretrained stack. In each task `vertex` is the top layer, and `below` holds the
// tensors of all layers.
namespace dbn {

/// The stack's tensors, and those of a decoder that passes down as its RBMs do.
Tensors unroll_stack(const Graph& graph, const Tensors& pretrained);

/// Contrastive wake-sleep (Hinton, Osindero and Teh, 2006).
Tensors train_up_down(const Pretraining& task);

/// The stack as one deep Boltzmann machine (Salakhutdinov and Hinton, 2009).
Tensors train_dbm(const Pretraining& task);

/// A feedforward net close to the DBM in `task.below`: what each layer gets from above is replaced
/// by its mean over the rows.
Tensors unfold_dbm(const Pretraining& task);

}  // namespace dbn
