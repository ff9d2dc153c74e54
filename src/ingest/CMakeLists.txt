perfconv_layer(ingest io findings proto traceevent)
