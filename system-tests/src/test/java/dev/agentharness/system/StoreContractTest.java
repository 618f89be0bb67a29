package dev.agentharness.system;

import dev.agentharness.core.store.PayloadCodec;
import dev.agentharness.core.store.RunStore;
import dev.agentharness.testkit.RunStoreContract;
import java.nio.file.Path;
import javax.crypto.spec.SecretKeySpec;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.CsvSource;

@ParameterizedClass
@CsvSource({
    "MEMORY,false,''",
    "SQLITE,false,''",
    "POSTGRES,false,''",
    "SQLITE,true,''",
    "POSTGRES,false,&preferQueryMode=simple"
})
class StoreContractTest extends RunStoreContract {
    @Parameter(0)
    Stores.Kind kind;

    @Parameter(1)
    boolean encrypted;

    @Parameter(2)
    String urlOptions;

    @TempDir
    Path folder;

    private Stores stores;

    @Override
    protected RunStore open() {
        stores = stores == null ? Stores.at(Stores.create(kind, folder).address() + urlOptions) : stores;
        return encrypted
                ? stores.open().encodedWith(PayloadCodec.aesGcm(new SecretKeySpec(new byte[32], "AES")))
                : stores.open();
    }
}
