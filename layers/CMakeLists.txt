dbn_module(layers . USES graph)
