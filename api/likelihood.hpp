#pragma once

#include <optional>
#include <string>
#include <vector>

#include <dbn/model.hpp>

namespace dbn {

struct LikelihoodOptions {
  std::optional<Index> temperatures;  ///< of AIS: 10,000, or 1,000 for counts
  std::optional<Index> chains;        ///< of AIS: 200, or 20 for each length of counts
  Index sampled_rows = 100;           ///< for reverse AIS, and for AIS on counts
  bool anneal = false;                ///< even if Z could be summed
  bool reverse = true;                ///< add reverse AIS to an RBM's AIS
  Index seed = 1;
};

/// In nats a row, of the scaled inputs.
struct Likelihood {
  std::string method;  ///< "exact" or "AIS"
  Index rows = 0;      ///< those that were scored
  double log_likelihood = 0;
  std::optional<double> log_z;       ///< none for counts, where it depends on a row's length
  std::optional<double> error;       ///< AIS's standard error, of log_z and log_likelihood alike
  std::optional<double> reverse;     ///< a conservative estimate of log_likelihood
  double baseline = 0;               ///< the same for independent inputs, fitted to these rows
  std::optional<double> perplexity;  ///< counts alone: exp(-log-likelihood a word)
  std::optional<double> baseline_perplexity;
  std::vector<std::string> caveats;  ///< why the figures are not the whole truth
};

/// The mean log-likelihood under the generative stage; for a stack, or with coupled hidden units,
/// its variational lower bound.
Likelihood likelihood(const Model& model, const Data& data, const LikelihoodOptions& options = {});

/// The mean over the rows of the sum of log p(input | all other inputs), under the first RBM.
double pseudo_likelihood(const Model& model, const Data& data);

}  // namespace dbn
