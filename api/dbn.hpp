#pragma once

// The whole public interface:
//
//   const dbn::Description net = dbn::Description::read("net.yaml").with({"data.target=label"});
//   const dbn::Model model = dbn::train(net, dbn::Data::read("train.csv"));
//   const dbn::Tensor features = model.transform(dbn::Data::read("new.csv"));
//   model.save("net.dbn");

#include <dbn/anneal.hpp>
#include <dbn/bare_rbm.hpp>
#include <dbn/base/error.hpp>
#include <dbn/evaluation.hpp>
#include <dbn/exchange.hpp>
#include <dbn/generation.hpp>
#include <dbn/likelihood.hpp>
#include <dbn/model.hpp>
#include <dbn/recommender.hpp>
#include <dbn/reconstruction.hpp>
#include <dbn/report.hpp>
#include <dbn/sheet.hpp>
#include <dbn/starter.hpp>
#include <dbn/summary.hpp>
#include <dbn/top_columns.hpp>
#include <dbn/training.hpp>
