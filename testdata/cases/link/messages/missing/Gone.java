class Gone { static void call() {} }
