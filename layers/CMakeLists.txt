dbn_module(layers . USES graph LIBRARIES hwy::hwy)
