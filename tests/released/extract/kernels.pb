


Acme>ScaleCPU

T
2


Acme>ScaleCPU

T
2


Acme>ScaleGPU

T
2‚µk{"tensorflow": "2.22.1", "has_gpu": false, "libraries": ["libacme.so"], "ops_without_kernels": ["Counter"]}