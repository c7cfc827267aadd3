#pragma once

#include <vector>

#include <dbn/model.hpp>

// How well a model explains each row.
namespace dbn {

/// Each row after a pass of means up to the top layer and back down: through an autoencoder's
/// decoder, or else the generative stage.
Columns reconstruct(const Model& model, const Data& data);

struct ReconstructionErrors {
  std::vector<double> rows;  ///< the squared error of the scaled inputs, summed over each row
  double baseline = 0;       ///< its mean if every row were answered with the mean row
};

ReconstructionErrors reconstruction_errors(const Model& model, const Data& data);

/// Each row's free energy under a Boltzmann machine, or under one pretrained RBM, by default the
/// first. Unusual rows get high values.
std::vector<double> free_energy(const Model& model, const Data& data,
                                const std::string& layer = {});

/// Both, as the columns `free_energy` and `reconstruction_error`. The first is left out, with a
/// note, for units without an energy.
Columns score(const Model& model, const Data& data, const std::string& layer = {});

}  // namespace dbn
