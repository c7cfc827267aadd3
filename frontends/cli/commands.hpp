#pragma once

#include "arguments.hpp"

namespace dbn::cli {

// training.cpp
void run_train(const Arguments& arguments, const Runtime& runtime);
void run_pretrain(const Arguments& arguments, const Runtime& runtime);
void run_finetune(const Arguments& arguments, const Runtime& runtime);

// results.cpp: a row of output for each row of data
void run_predict(const Arguments& arguments, const Runtime& runtime);
void run_transform(const Arguments& arguments, const Runtime& runtime);
void run_reconstruct(const Arguments& arguments, const Runtime& runtime);
void run_score(const Arguments& arguments, const Runtime& runtime);

// generate.cpp
void run_sample(const Arguments& arguments, const Runtime& runtime);
void run_impute(const Arguments& arguments, const Runtime& runtime);
void run_recommend(const Arguments& arguments, const Runtime& runtime);

// exchange.cpp
void run_export(const Arguments& arguments, const Runtime& runtime);
void run_import(const Arguments& arguments, const Runtime& runtime);

// anneal.cpp
void run_anneal(const Arguments& arguments, const Runtime& runtime);

// evaluate.cpp
void run_evaluate(const Arguments& arguments, const Runtime& runtime);

// report.cpp
void run_report(const Arguments& arguments, const Runtime& runtime);

// information.cpp
void run_init(const Arguments& arguments, const Runtime& runtime);
void run_inspect(const Arguments& arguments, const Runtime& runtime);
void run_keys(const Arguments& arguments, const Runtime& runtime);
void run_plugins(const Arguments& arguments, const Runtime& runtime);

}  // namespace dbn::cli
